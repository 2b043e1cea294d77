train_deps = [core, dependency('gdk-pixbuf-2.0', include_type: 'system')]
train = declare_dependency(
  link_with: static_library('train',
    'learner_cpu.c', 'progress.c', 'sheet.c', 'style.c', 'trainer.c',
    'data/folders.c', 'data/photos.c',
    'simulate/camera.c', 'simulate/canvas.c', 'simulate/crop.c', 'simulate/cube.c', 'simulate/faults.c',
    'simulate/looks.c', 'simulate/pairs.c', 'simulate/restyle.c', 'simulate/retouch.c',
    'simulate/sample.c', 'simulate/spoil.c',
    'simulate/scenes/daylight.c', 'simulate/scenes/everyday.c', 'simulate/scenes/graphics.c',
    'simulate/scenes/moods.c', 'simulate/scenes/people.c',
    'loss/cair.c', 'loss/grade.c', 'loss/image.c', 'loss/lpf.c', 'loss/twin.c',
    'optimise/muon.c', 'optimise/optimiser.c',
    c_args: reassociate, link_with: backward_kernels, dependencies: train_deps),
  dependencies: train_deps,
)
trainer = executable('regrade-train', 'main.c', 'options.c', 'start.c', dependencies: train, install: true,
  build_rpath: '$ORIGIN/..', install_rpath: libdir_rpath)
