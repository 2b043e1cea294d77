/* A thread block renders one row of 2x2 blocks, and each of its threads one of those at a time. */
#include "../launch.h"
#include "render.h"

#define RENDER_KERNEL(name, ...)                                                                   \
    extern "C" __global__ void __launch_bounds__(RG_RENDER_THREADS, 4)                             \
        render_##name(const __grid_constant__ RgRenderJob job, int first)                          \
    {                                                                                              \
        static constexpr RgLayout layout = {__VA_ARGS__};                                          \
        const int block_row = first + (int)blockIdx.x;                                             \
        rg_render(&layout, &job, job.denoise.measures != nullptr, block_row, block_row + 1);       \
    }
RG_LAYOUTS(RENDER_KERNEL)
