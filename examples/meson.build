executable('pipe', 'pipe.c', dependencies: regrade)
if have_cuda
  cuda_example = executable('cuda', 'cuda.c', dependencies: [regrade, cuda_headers, cuda_driver])
endif
