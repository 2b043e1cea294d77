project('regrade', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  # c2x is C23 by the name that meson 1.0 knows.
  default_options: ['c_std=c2x', 'buildtype=release', 'warning_level=2', 'b_ndebug=false'],
)

cc = meson.get_compiler('c')
least_version = {'gcc': '16', 'clang': '22'}.get(cc.get_id(), '0')
assert(cc.version().version_compare('>=' + least_version), 'Regrade needs GCC 16 or Clang 22. Name one with CC')
fs = import('fs')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-fvisibility=hidden',
  # Lets loops vectorise. Infinities and NaNs keep their meaning, as they are checked for.
  '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2', '-Wundef',
  '-Wno-missing-field-initializers',
  '-Wno-psabi', # wide vectors are passed only to functions that are inlined
  language: 'c',
)
if get_option('b_sanitize') != 'none' or get_option('optimization') in ['0', 'g']
  add_project_arguments('-DRG_COMPACT', language: 'c')
endif
# Not every linker's default. Without it LD_LIBRARY_PATH cannot override a library's own search path.
add_project_link_arguments('-Wl,--enable-new-dtags', language: 'c')
# Sums may be added up in any order.
reassociate = ['-fassociative-math', '-fno-signed-zeros']

root = include_directories('.')
math = cc.find_library('m')
glib = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')

# CUDA is looked for where its compiler is, and is used only by modules that are opened at run time.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
if have_cuda
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  cuda_target = cuda_root / 'targets' / host_machine.cpu_family() + '-linux' # all that conda has
  if fs.is_dir(cuda_target / 'include')
    cuda_root = cuda_target
  endif
  cuda_dirs = [cuda_root / 'lib', cuda_root / 'lib/stubs', cuda_root / 'lib64', cuda_root / 'lib64/stubs']
  cuda_include_args = cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include']
  cuda_headers = declare_dependency(compile_args: cuda_include_args)
  cuda_driver = cc.find_library('cuda', dirs: cuda_dirs, required: get_option('cuda'))
  have_cuda = cuda_driver.found()
endif
have_cudnn = false
if get_option('cudnn').require(have_cuda, error_message: 'cuDNN needs CUDA').allowed()
  cudnn = cc.find_library('cudnn', dirs: cuda_dirs, required: get_option('cudnn'),
    has_headers: 'cudnn.h', header_dependencies: cuda_headers)
  have_cudnn = cudnn.found()
endif

# Installed programs find the libraries by this, under any prefix.
libdir_rpath = '$ORIGIN'
foreach level : get_option('bindir').split('/')
  libdir_rpath = libdir_rpath / '..'
endforeach
libdir_rpath = libdir_rpath / get_option('libdir')

subdir('kernels')
subdir('engine')
subdir('gst')
if get_option('tests')
  subdir('examples')
  subdir('tests')
endif

summary({'CUDA': have_cuda, 'cuDNN': have_cudnn, 'CUDA memory in GStreamer': have_cuda_memory,
  'PipeWire': pipewire.found()}, bool_yn: true)
