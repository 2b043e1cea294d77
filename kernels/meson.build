orc = dependency('orc-0.4', include_type: 'system')
orcc = find_program('orcc')
orc_sources = [
  custom_target(input: 'scene/sums.orc', output: 'sums.h',
    command: [orcc, '--header', '--internal', '-o', '@OUTPUT@', '@INPUT@']),
  custom_target(input: 'scene/sums.orc', output: 'sums.c',
    command: [orcc, '--implementation', '--lazy-init', '-o', '@OUTPUT@', '@INPUT@']),
]
kernel_parts = [static_library('sums', orc_sources, dependencies: orc, c_args: '-w', pic: true)]

targets = {'scalar': [], 'baseline': ['-DRG_LANES_BASELINE']}
if host_machine.cpu_family() == 'x86_64'
  targets += {
    'avx2': ['-DRG_LANES_AVX2', '-mavx2', '-mfma'],
    'avx512': ['-DRG_LANES_AVX512', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma'],
  }
endif
foreach name, flags : targets
  target_args = flags + ['-DRG_TARGET=' + name]
  layers = static_library('layers-' + name, 'layers/cpu_tmpl.c', 'denoise/cpu_tmpl.c', c_args: target_args + reassociate, pic: true)
  kernel_parts += static_library(name, 'cpu_tmpl.c', c_args: target_args, link_whole: layers, pic: true)
endforeach

kernels = declare_dependency(
  link_with: [
    static_library('kernels', 'cpu.c', 'pixel/layout.c', 'scene/sampler.c', 'analysis.c', 'denoise/measure.c',
      'denoise/plan.c', orc_sources[0], c_args: reassociate, pic: true),
  ] + kernel_parts,
  dependencies: [orc, math],
  include_directories: root,
)
backward_kernels = static_library('backward', 'layers/backward.c', c_args: reassociate)

if have_cuda
  known_gpus = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  gpus = []
  gpu_flags = []
  foreach gpu : range(75, 200)
    if gpu.to_string() in get_option('gpus') and 'sm_@0@'.format(gpu) in known_gpus
      # PTX runs only on the GPU that it is for and on later ones, so the oldest has it.
      code = gpus == [] ? '[sm_@0@,compute_@0@]' : 'sm_@0@'
      gpu_flags += ('-gencode=arch=compute_@0@,code=' + code).format(gpu)
      gpus += gpu.to_string()
    endif
  endforeach
  assert(gpus != [], '-Dgpus names no GPU from 75 on that this toolkit knows')

  # nvcc runs a host compiler's preprocessor, and no toolkit takes GCC 16 for that. All take GCC 12.
  nvcc_host = find_program('g++-12', 'g++-13', 'g++-14', 'g++-15')
  nvcc_command = [nvcc, '-ccbin', nvcc_host, '--fatbin', '-std=c++20',
    '-Xfatbin=-compress-all', '--threads=2', '--use_fast_math', gpu_flags,
    get_option('werror') ? ['-Werror=all-warnings'] : [], '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']
  cuda_sources = {
    'render': ['pixel/render.cu'], 'denoise': ['denoise/denoise.cu'],
    'analysis': ['analysis.cu'], 'chain': ['layers/chain.cu'], 'backward': ['layers/backward.cu'],
    'forward-fp32': ['layers/forward.cu'], 'forward-fp16': ['layers/forward.cu', '-DRG_HALF'],
  }
  fatbins = {}
  fatbin_list = []
  foreach name, source : cuda_sources
    fatbins += {name: custom_target(input: source[0], output: name + '.fatbin', depfile: name + '.d',
      command: [nvcc_command, source.get(1, [])])}
    fatbin_list += fatbins[name]
  endforeach
  fatbin_folder = '--embed-dir=' + meson.current_build_dir()
endif
