cli_deps = []
foreach name, version : {
  'cairo': '1.16', 'gexiv2': '0.14', 'gio-2.0': '2.72', 'vips': '8.12',
  'libavcodec': '59.37', 'libavformat': '59.27', 'libavutil': '57.28', 'libswresample': '4.7', 'libswscale': '6.7',
}
  cli_deps += dependency(name, version: '>= ' + version, include_type: 'system', required: get_option('cli'),
    disabler: true)
endforeach

cli = executable('regrade',
  'bench.c', 'container.c', 'convert.c', 'encoder.c', 'error.c', 'eval.c', 'figure.c', 'files.c', 'filter.c',
  'findings.c', 'grades.c', 'inspect.c', 'libav.c', 'main.c', 'metrics.c', 'options.c', 'photo.c', 'picture.c',
  'pool.c', 'reader.c', 'report.c', 'sample.c', 'track.c', 'video.c',
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [cli_deps, json, math, regrade],
  install: true, install_rpath: libdir_rpath)

if not is_disabler(cli)
  install_man('regrade.1')
  install_data('regrade.bash', rename: 'regrade', install_dir: get_option('datadir') / 'bash-completion/completions')
endif
