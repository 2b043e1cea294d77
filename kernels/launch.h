/* What the host must know to launch the CUDA kernels. */
#pragma once

enum {
    RG_THREADS_PER_MULTIPROCESSOR = 1024, /* that run at once, at the kernels' 64 registers */
    RG_RENDER_THREADS = 256,              /* at most */
    RG_DENOISE_THREADS = 512,
    RG_DENOISE_ROWS = 2, /* of 2x2 blocks, for each thread block */
    RG_ANALYSIS_THREADS = 512,
    RG_FEATURE_BLOCKS = 32,
    RG_CHAIN_THREADS = 512, /* at most; each warp repeats the index arithmetic */
};
