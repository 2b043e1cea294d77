/* The denoiser's passes. A thread block does one task, with one row of 2x2 blocks. */
#include "../launch.h"

#define TEAM_SIZE RG_DENOISE_THREADS
#include "frame.h"
#include "measure.h"
#include "passes.h"

#define IMPORT_KERNEL(name, ...)                                                                   \
    extern "C" __global__ void __launch_bounds__(TEAM_SIZE)                                        \
        import_##name(const __grid_constant__ RgRenderJob job, int /* pass */)                     \
    {                                                                                              \
        static constexpr RgLayout layout = {__VA_ARGS__};                                          \
        import_row(&layout, &job.in, &job.denoise, (int)blockIdx.x);                               \
        split_row(&job.denoise, 0, 0, (int)blockIdx.x); /* each thread reads what it wrote */      \
    }
RG_LAYOUTS(IMPORT_KERNEL)

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    measure(const __grid_constant__ RgRenderJob job, int /* pass */)
{
    rg_measure(&job, (int)blockIdx.x);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    denoise(const __grid_constant__ RgRenderJob job, int pass)
{
    rg_denoise_task(&job.denoise, pass, (int)blockIdx.x, 1);
}
