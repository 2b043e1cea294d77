/* Built once per instruction set, with RG_TARGET as its name. */
#include "cpu.h"
#include "pixel/render.h"

/* Denoising gets a loop of its own: even a branch that is never taken slows the other by 5%. */
#define RENDER_FUNCTION(name, ...)                                                                 \
    static void render_##name(const RgRenderJob *job, int first, int end)                          \
    {                                                                                              \
        static const RgLayout layout = {__VA_ARGS__};                                              \
        const RgRenderJob own = *job; /* which stores to the frame cannot alias */                 \
        if (own.denoise.measures)                                                                  \
            rg_render(&layout, &own, true, first, end);                                            \
        else                                                                                       \
            rg_render(&layout, &own, false, first, end);                                           \
    }
RG_LAYOUTS(RENDER_FUNCTION)

RgDenoiseKernel RG_DENOISE(RG_TARGET);
extern const RgLayerKernels RG_LAYER_KERNELS(RG_TARGET);

#define RENDER_ENTRY(name, ...) render_##name,
#define KERNELS_(target)                                                                           \
    const RgKernels rg_kernels_##target = {                                                        \
        #target, {RG_LAYOUTS(RENDER_ENTRY)}, &RG_LAYER_KERNELS(target), RG_DENOISE(target)}
#define KERNELS(target) KERNELS_(target)
KERNELS(RG_TARGET);
