executable('bench-cpu', 'cpu.c', dependencies: support)
executable('bench-quality', 'quality.c', dependencies: [support, train])
if have_cuda_memory
  executable('bench-gpu', 'gpu.c', dependencies: [support, gst_cuda, cuda_driver])
endif
