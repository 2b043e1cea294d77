# The options and the errors, which regrade-camera shares.
command_line = declare_dependency(sources: files('commands/options.c', 'error.c'), include_directories: '.',
  dependencies: regrade)

cli_deps = []
foreach name, version : {
  'cairo': '1.16', 'gexiv2': '0.14', 'gio-2.0': '2.72', 'vips': '8.12',
  'libavcodec': '59.37', 'libavformat': '59.27', 'libavutil': '57.28', 'libswresample': '4.7', 'libswscale': '6.7',
}
  cli_deps += dependency(name, version: '>= ' + version, include_type: 'system', required: get_option('cli'),
    disabler: true)
endforeach

cli = executable('regrade',
  'effect.c', 'files.c', 'filter.c', 'findings.c', 'main.c', 'picture.c', 'pool.c', 'report.c',
  'commands/bench.c', 'commands/convert.c', 'commands/eval.c', 'commands/figure.c', 'commands/grades.c',
  'commands/inspect.c', 'photo/metrics.c', 'photo/photo.c',
  'video/container.c', 'video/encoder.c', 'video/libav.c', 'video/muxer.c', 'video/reader.c', 'video/sample.c',
  'video/track.c', 'video/video.c',
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [cli_deps, command_line, json, math],
  install: true, install_rpath: libdir_rpath)

if not is_disabler(cli)
  install_man('regrade.1')
  install_data('regrade.bash', rename: 'regrade', install_dir: get_option('datadir') / 'bash-completion/completions')
endif
