/* A block renders `rows` rows of sites, and a thread one site at a time. */
#include "launch.h"
#include "render.h"

#define RENDER_KERNEL(name, ...)                                                                   \
    extern "C" __global__ void __launch_bounds__(RG_RENDER_THREADS, 4)                             \
        render_##name(const __grid_constant__ RgRenderJob job, int first, int end, int rows)       \
    {                                                                                              \
        static constexpr RgLayout layout = {__VA_ARGS__};                                          \
        const int own = first + (int)blockIdx.x * rows;                                            \
        rg_render(&layout, &job, own, rg_min_int(own + rows, end));                                \
    }
RG_LAYOUTS(RENDER_KERNEL)
