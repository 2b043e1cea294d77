faulty_module = shared_library('regrade-cuda', 'module.c', dependencies: core)
