gst_check = dependency('gstreamer-check-1.0', include_type: 'system')

support_deps = [core, gstreamer, gst_check]
support = declare_dependency(
  link_with: static_library('support', 'support/files.c', 'support/harness.c', 'support/reference.c',
    'support/networks.c', 'support/scene.c', 'support/steadiness.c', dependencies: support_deps),
  dependencies: support_deps,
  sources: get_option('b_sanitize').contains('thread') ? files('support/tsan.c') : [],
)

slopes = declare_dependency(sources: files('support/slopes.c'), dependencies: train)
runs_trainer = declare_dependency(sources: files('support/trainer.c'), dependencies: train)

test_args = ['-DTRAINER="@0@"'.format(trainer.full_path()), '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())]
test_env = environment({
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'REGRADE_MODULE_PATH': meson.project_build_root() / 'engine',
  'REGRADE_SHARED': meson.project_source_root() / '../shared',
  'G_SLICE': 'always-malloc',
  'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8', # GLib has no frame pointers
  'LSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'support/lsan.supp',
  'TSAN_OPTIONS': 'halt_on_error=1 suppressions=' + meson.current_source_dir() / 'support/tsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1 print_stacktrace=1',
})
if get_option('b_sanitize') == 'none'
  test_env.set('GST_PLUGIN_PATH', meson.project_build_root() / 'gst')
else
  # GStreamer's scanner is not built with the sanitizers, so it cannot load a plugin that is.
  test_env.set('GST_PLUGIN_PATH', '')
  test_env.set('REGRADE_PLUGIN', plugin.full_path())
endif
add_test_setup('leaks', env: {'GST_TRACERS': 'leaks', 'GST_DEBUG': 'GST_TRACER:7', 'GST_DEBUG_FILE': '/dev/null'},
  exclude_suites: ['programs', 'kernels', 'emulated'])

# Suites: `portable` also runs on an emulated CPU without AVX, and `threads` under ThreadSanitizer;
# `programs` drives whole programs from a script; `kernels` has no GStreamer in it.
programs = {}
foreach path, test : {
  'engine/compatibility': {'suite': 'kernels', 'uses': [runs_trainer, dependency('gio-2.0', include_type: 'system')]},
  'engine/controls': {'suite': 'kernels'},
  'engine/fit': {'suite': 'kernels', 'uses': train},
  'engine/golden': {'suite': 'kernels'},
  'engine/host': {'suite': 'kernels'},
  'engine/light': {'suite': 'kernels'},
  'engine/papers': {},
  'engine/papers-cuda': {},
  'engine/steady': {'suite': 'kernels'},
  'gst/cuda': {'uses': dependency('gstreamer-app-1.0', include_type: 'system')},
  'gst/denoise': {},
  'gst/files': {'suite': 'portable'},
  'gst/formats': {'suite': 'portable'},
  'gst/live': {'suite': ['portable', 'threads'], 'uses': dependency('gstreamer-controller-1.0', include_type: 'system')},
  'gst/stress': {'suite': 'threads'},
  'kernels/matrix': {'suite': ['portable', 'kernels']},
  'kernels/render': {'suite': ['portable', 'kernels']},
  'train/gradients': {'suite': ['portable', 'kernels'], 'uses': slopes},
  'train/picture-gradients': {'suite': 'kernels', 'uses': slopes},
  'train/simulation': {'suite': 'kernels', 'uses': train},
  'train/trainer': {'uses': runs_trainer, 'slow': true},
  'train/trainer-pairs': {'uses': runs_trainer, 'slow': true},
}
  name = fs.name(path)
  program = executable('test-' + name, fs.parent(path) / 'test_@0@.c'.format(name.underscorify()), c_args: test_args,
    dependencies: [support, test.get('uses', [])])
  programs += {name: program}
  test(name, program, suite: test.get('suite', []), protocol: 'tap', env: test_env, timeout: 600,
    depends: [plugin, trainer, cuda_modules], priority: test.get('slow', false).to_int())
endforeach

test('denoise-threads', programs['denoise'], args: ['-p', '/denoise/threads-change-nothing'], suite: 'threads',
  protocol: 'tap', env: test_env, timeout: 600, depends: plugin)

subdir('programs')
if have_cuda
  subdir('emulator')
else
  test('emulated', find_program('printf'), args: '1..1\\nok 1 # SKIP the emulator needs the CUDA toolkit\\n',
    protocol: 'tap', suite: 'emulated')
endif
subdir('bench')
subdir('fuzz')
subdir('live')
