train_deps = [core, dependency('gdk-pixbuf-2.0', include_type: 'system')]
train = declare_dependency(
  link_with: static_library('train',
    'canvas.c', 'cube.c', 'folders.c', 'learner_cpu.c', 'looks.c', 'loss_cair.c', 'loss_grade.c', 'loss_lpf.c', 'loss_twin.c',
    'muon.c', 'optimiser.c', 'photos.c', 'progress.c', 'restyle.c', 'retouch.c', 'sample.c', 'spoil.c', 'trainer.c',
    'crop.c', 'loss_picture.c', 'pairs.c', 'sheet.c',
    c_args: reassociate, link_with: backward_kernels, dependencies: train_deps),
  dependencies: train_deps,
)
trainer = executable('regrade-train', 'main.c', 'options.c', 'start.c', dependencies: train, install: true,
  build_rpath: '$ORIGIN/..', install_rpath: libdir_rpath)
