rtsp = dependency('gstreamer-rtsp-server-1.0', include_type: 'system', required: false)
test('live-examples', find_program('examples.sh'), suite: 'programs', protocol: 'tap', env: test_env,
  args: [meson.project_source_root() / 'examples/live',
         rtsp.found() ? executable('rtsp-server', 'rtsp_server.c', dependencies: rtsp) : []],
  depends: plugin, timeout: 600)
