/* The denoiser's passes. A thread block does one task. */
#include "../launch.h"

#define TEAM_SIZE RG_DENOISE_THREADS
#include "frame.h"
#include "measure.h"
#include "passes.h"

#define IMPORT_KERNEL(name, ...)                                                                   \
    RG_INLINE void import_row_##name(const RgRenderJob *job, int block_row)                        \
    {                                                                                              \
        static constexpr RgLayout layout = {__VA_ARGS__};                                          \
        import_row(&layout, &job->in, &job->denoise, block_row);                                   \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__(TEAM_SIZE)                                        \
        import_##name(const __grid_constant__ RgRenderJob job, int /* pass */)                     \
    {                                                                                              \
        rg_denoise_task(&job, import_row_##name, 0, (int)blockIdx.x, RG_DENOISE_ROWS);             \
    }
RG_LAYOUTS(IMPORT_KERNEL)

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    measure(const __grid_constant__ RgRenderJob job, int /* pass */)
{
    rg_measure(&job, (int)blockIdx.x);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE, 2)
    denoise(const __grid_constant__ RgRenderJob job, int pass)
{
    rg_denoise_task(&job, NULL, pass, (int)blockIdx.x, RG_DENOISE_ROWS);
}
