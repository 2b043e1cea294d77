/* What the host must know to launch the CUDA kernels. */
#pragma once

/* that run at once, at the kernels' 64 registers */
constexpr int RG_THREADS_PER_MULTIPROCESSOR = 1024;
constexpr int RG_RENDER_THREADS = 256; /* at most */
constexpr int RG_DENOISE_THREADS = 512;
constexpr int RG_DENOISE_ROWS = 2; /* of 2x2 blocks, for each thread block */
constexpr int RG_ANALYSIS_THREADS = 512;
constexpr int RG_FEATURE_BLOCKS = 32;
constexpr int RG_CHAIN_THREADS = 512; /* at most; each warp repeats the index arithmetic */
