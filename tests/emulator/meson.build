add_languages('cpp', native: false)
cxx = meson.get_compiler('cpp')

# The sanitizers cannot follow its fibers, and it checks the kernels itself.
stand_in = {
  'c_args': ['-O2', '-fno-sanitize=all', '-fvisibility=default', '-fno-semantic-interposition', '-U_FORTIFY_SOURCE'],
  'link_args': ['-fno-sanitize=all', '-Wl,-Bsymbolic-functions'],
  'dependencies': [glib, cuda_headers, math, dependency('dl')],
  'include_directories': root,
}
emulated_driver = shared_library('cuda',
  'driver.c', 'graphs.c', 'memory.c', 'modules.c', 'shadow.c', 'streams.c', 'threads.c', 'unsupported.c',
  soversion: 1, kwargs: stand_in)
emulator_parts = [emulated_driver, shared_library('nvcuvid', 'unsupported.c', soversion: 1, kwargs: stand_in)]
if have_cudnn
  emulator_parts += shared_library('cudnn', 'cudnn.c', soversion: 9, link_with: emulated_driver,
    kwargs: stand_in + {'c_args': [stand_in['c_args'], '-O3', reassociate],
                        'link_args': [stand_in['link_args'], '-Wl,--default-symver']})
endif

planted_fatbin = custom_target(input: 'tests/planted.cu', output: 'planted.fatbin', depfile: 'planted.d', command: nvcc_command)
foreach name, source : cuda_sources + {'planted': ['../tests/emulator/tests/planted.cu']}
  path = meson.project_source_root() / 'kernels' / source[0]
  fatbin = fatbins.get(name, planted_fatbin)
  # With the fatbin as an input it is made again whenever a header changes.
  kernel_list = custom_target(input: [path, fatbin], output: name + '-kernels.h', capture: true,
    command: [files('list-kernels.sh'), cxx.cmd_array(), cuda_include_args, source.get(1, []), '@INPUT0@'])
  emulator_parts += shared_module('module-' + name, 'module.cpp', kernel_list, name_prefix: '',
    cpp_args: [
      '-DSOURCE="@0@"'.format(path), '-DFATBIN="@0@"'.format(fatbin.full_path()),
      '-DKERNEL_LIST="@0@-kernels.h"'.format(name), source.get(1, []),
      '-O1', '-g1', '-fno-plt', '-fno-math-errno', '-fno-exceptions', '-fno-strict-aliasing', '-fvisibility=hidden',
      '-Wno-unknown-pragmas', '-Wno-missing-field-initializers', '-Wno-psabi',
      '-fno-sanitize=all', '-fsanitize=thread,alignment,bounds,unreachable', '-fno-sanitize-recover=all',
    ],
    link_args: ['-fno-sanitize=all', '-fsanitize=alignment'], link_with: emulated_driver, dependencies: cuda_headers,
    include_directories: root, override_options: 'cpp_std=c++20') # the newest that nvcc has
endforeach

# The programs that run on a GPU run here unchanged, as the loader finds the stand-ins first.
emulated_env = programs_env
emulated_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())
emulated_env.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')
emulated_env.set('REGRADE_NEEDS_GPU', '1')
emulated = {
  'suite': 'emulated', 'protocol': 'tap', 'env': emulated_env, 'timeout': 900, 'priority': 1,
  'depends': [plugin, cuda_modules, emulator_parts],
}

device = declare_dependency(dependencies: [support, cuda_headers],
  link_with: static_library('device', '../support/device.c', dependencies: [support, cuda_headers]))
test('emulated-device', executable('test-device', '../engine/test_device.c', dependencies: [device, cuda_driver]),
  kwargs: emulated)
test('emulated-cuda', programs['cuda'], args: ['-r', '/cuda/system-memory'], kwargs: emulated)
if have_cuda_memory
  test('emulated-cuda-memory', programs['cuda'], args: ['-r', '/cuda/cuda-memory'], kwargs: emulated)
endif
if have_cudnn
  test('emulated-papers', programs['papers-cuda'], kwargs: emulated)
  foreach name : ['gradients', 'picture-gradients']
    test('emulated-' + name, programs[name], args: ['-r', '/@0@/cuda-agrees'.format(name)], kwargs: emulated)
  endforeach
endif
if not is_disabler(cli)
  test('emulated-programs', files('tests/programs.sh'), args: cuda_example,
    kwargs: emulated + {'suite': ['emulated', 'programs']})
endif

# These set the emulator up or ask it, and so run nowhere else.
foreach name : ['checks', 'counts'] + (have_cuda_memory ? ['faults', 'reach'] : [])
  program = executable('test-' + name, 'tests/test_@0@.c'.format(name), planted_fatbin,
    c_args: ['-DPLANTED_FATBIN="@0@"'.format(planted_fatbin.full_path()), '-DOLDEST_GPU=' + gpus[0],
             '-DHAVE_CUDNN=@0@'.format(have_cudnn.to_int())],
    link_with: emulated_driver, dependencies: device)
  test('emulated-' + name, program, kwargs: emulated)
endforeach
