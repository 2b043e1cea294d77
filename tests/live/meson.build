rtsp = dependency('gstreamer-rtsp-server-1.0', include_type: 'system', required: false)
test('live-examples', find_program('examples.sh'), suite: 'programs', protocol: 'tap', env: test_env,
  args: [meson.project_source_root() / 'examples/live',
         rtsp.found() ? executable('rtsp-server', 'rtsp_server.c', dependencies: rtsp) : []],
  depends: plugin, timeout: 600)

live_helpers = []
if pipewire.found()
  live_helpers = [
    executable('replay', 'replay.c', dependencies: [glib, pipewire]),
    executable('watch', 'watch.c', dependencies: [gst_app, gstreamer]),
    shared_module('mock-loopback', 'mock_loopback.c', dependencies: dependency('dl')),
  ]
endif
live_env = test_env
live_env.prepend('PATH', meson.project_build_root() / 'gst/camera')
live_env.set('REGRADE_LIVE', meson.current_build_dir())
meson.add_devenv({'REGRADE_LIVE': meson.current_build_dir()})
foreach name : ['camera', 'keys']
  test('live-' + name, files(name + '.sh'), suite: 'programs', protocol: 'tap', env: live_env, timeout: 900,
    depends: [camera, live_helpers])
endforeach
