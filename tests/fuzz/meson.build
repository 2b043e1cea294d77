# Every build compiles these; only one made for fuzzing has a main() to link them with.
foreach name : ['cube', 'grade', 'model']
  build_target('fuzz-' + name, name + '.c', dependencies: train,
    target_type: get_option('fuzzers') ? 'executable' : 'static_library',
    link_args: get_option('fuzzers') ? '-fsanitize=fuzzer' : [])
endforeach
