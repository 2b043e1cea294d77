executable('bench-cpu', 'cpu.c', dependencies: support)
executable('bench-quality', 'quality.c', dependencies: [support, train])
if have_cuda_memory
  executable('bench-gpu', 'gpu.c', dependencies: [support, gst_cuda, cuda_driver])
endif
executable('bench-papers-cpu', 'papers.c', dependencies: support)
if have_cuda
  executable('bench-papers-gpu', 'papers.c', c_args: '-DON_GPU', dependencies: [support, cuda_headers, cuda_driver])
endif
