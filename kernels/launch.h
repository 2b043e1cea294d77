/* What the host must know to launch the CUDA kernels. */
#pragma once

enum {
    RG_RENDER_THREADS = 256,
    RG_THUMBNAIL_THREADS = 256, /* a warp per cell */
    RG_ANALYSIS_THREADS = 512,
    RG_CHAIN_THREADS = 1024, /* at most */
};
