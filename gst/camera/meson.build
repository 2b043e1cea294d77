pipewire = dependency('libpipewire-0.3', version: '>= 0.3.65', include_type: 'system', required: get_option('pipewire'))
gst_app = dependency('gstreamer-app-1.0', include_type: 'system')

camera = executable('regrade-camera',
  'cameras.c', 'capture.c', 'elements.c', 'grader.c', 'keys.c', 'main.c', 'modes.c', 'relay.c', 'terminal.c',
  'outputs/loopback.c', 'outputs/output.c', 'outputs/preview.c',
  pipewire.found() ? 'outputs/pipewire.c' : 'outputs/pipewire_none.c',
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [command_line, gst_app, gstreamer, math, pipewire], link_with: plugin,
  install: true, install_rpath: libdir_rpath + ':' + libdir_rpath / 'gstreamer-1.0')
install_man('regrade-camera.1')
