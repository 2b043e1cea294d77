json = dependency('json-glib-1.0', include_type: 'system')

# What the library, the trainer and the tests have in common.
core_deps = [glib, json, kernels, dependency('dl')]
core_library = static_library('core',
  'backend.c', 'denoiser.c', 'error.c', 'frame.c', 'input.c', 'module.c', 'predictor.c', 'schedule.c',
  'settings.c', 'stream.c',
  'cpu/analyser.c', 'cpu/executor.c', 'cpu/renderer.c', 'cpu/workers.c',
  'grade/file.c', 'grade/grade.c',
  'graph/graph.c', 'graph/layers.c', 'graph/plan.c',
  'model/architecture.c', 'model/cache.c', 'model/design.c', 'model/file.c', 'model/look_names.c', 'model/model.c',
  'model/safetensors.c',
  'networks/cair.c', 'networks/deeplpf.c', 'networks/video.c',
  link_whole: static_library('fit', 'grade/fit.c', c_args: reassociate, dependencies: core_deps, pic: true),
  dependencies: core_deps, pic: true)
core = declare_dependency(link_with: core_library, dependencies: core_deps)

library = shared_library('regrade', link_whole: core_library, dependencies: core_deps,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', link_depends: 'exports.map',
  soversion: 1, install: true, build_rpath: '$ORIGIN', install_rpath: '$ORIGIN')
regrade = declare_dependency(link_with: library, dependencies: glib, include_directories: '.')
install_headers('regrade.h')
import('pkgconfig').generate(name: 'regrade', libraries: [library], requires: 'gobject-2.0',
  description: 'Fixes the colour of video with small neural networks')

cuda_modules = []
if have_cuda
  cuda_args = {
    'c_args': [fatbin_folder, '-DRG_GPUS=' + ','.join(gpus)],
    'dependencies': [glib, cuda_headers, cuda_driver, dependency('dl')],
    'include_directories': root,
  }
  cuda_core = static_library('cuda-core', 'cuda/convolutions.c', 'cuda/driver.c', 'cuda/network.c', 'cuda/support.c',
    'module.c', fatbin_list, pic: true, kwargs: cuda_args)
  # Modules lie beside the library, and take its error domain from it.
  module_args = cuda_args + {'link_with': [cuda_core, library], 'install': true, 'install_rpath': '$ORIGIN'}
  cuda_modules += shared_library('regrade-cuda',
    'cuda/analyser.c', 'cuda/chains.c', 'cuda/pinner.c', 'cuda/queue.c', 'cuda/renderer.c', 'cuda/executor.c',
    'cuda/shared.c', fatbin_list, kwargs: module_args + {'dependencies': [cuda_args['dependencies'], kernels]})
  cuda_modules += shared_library('regrade-train-cuda', 'train/learner_cuda.c', fatbin_list,
    kwargs: module_args)
  if have_cudnn
    cuda_modules += shared_library('regrade-cudnn', 'cuda/cudnn.c',
      kwargs: module_args + {'dependencies': [cuda_args['dependencies'], cudnn]})
  endif
endif

subdir('train')
subdir('tools/regrade')
