gstreamer = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  gstreamer += dependency(name, version: '>= 1.22', include_type: 'system')
endforeach

# GStreamer's CUDA library opens the driver itself, so the plugin loads where there is none.
gst_cuda = dependency(have_cuda ? 'gstreamer-cuda-1.0' : '', include_type: 'system',
  required: have_cuda and get_option('cuda').enabled())
have_cuda_memory = gst_cuda.found()
if have_cuda_memory
  gst_cuda = declare_dependency(dependencies: [gst_cuda, cuda_headers], compile_args: '-DGST_USE_UNSTABLE_API')
endif

plugin = shared_library('gstregrade',
  'cairunfilter.c', 'filter.c', 'lpfenhance.c', 'messages.c', 'negotiate.c', 'plugin.c', 'pools.c', 'process.c',
  'properties.c', 'session.c', 'video.c', have_cuda_memory ? 'cuda/memory.c' : 'cuda/memory_none.c',
  c_args: ['-DPACKAGE="regrade"', '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: [gstreamer, gst_cuda, regrade],
  install: true, install_dir: get_option('libdir') / 'gstreamer-1.0', install_rpath: '$ORIGIN/..')

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')

subdir('camera')
