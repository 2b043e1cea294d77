/* Built once per instruction set, with RG_TARGET as its name. */
#include "cpu.h"
#include "forward.h"
#include "render.h"

#define RENDER_FUNCTION(name, ...)                                                                 \
    static void render_##name(const RgRenderJob *job, int first, int end)                          \
    {                                                                                              \
        static const RgLayout layout = {__VA_ARGS__};                                              \
        const RgRenderJob own = *job; /* which stores to the frame cannot alias */                 \
        rg_render(&layout, &own, first, end);                                                      \
    }
RG_LAYOUTS(RENDER_FUNCTION)

static void forward(const RgOp *op, const RgMemory *memory)
{
    const RgOp own = *op;
    for (int pixel = 0; pixel < memory->batch * rg_pixels(&own.out); pixel++)
        rg_forward(&own, memory, pixel);
}

static void gather_patches(const RgOp *op, const RgMemory *memory, int first, int end,
                           float *patches)
{
    const RgOp own = *op;
    const int channels = own.in[0].channels;

    for (int pixel = first; pixel < end; pixel++) {
        const RgWindow window = rg_window(&own, pixel);
        for (int row = 0; row < own.size; row++) {
            for (int column = 0; column < own.size; column++, patches += channels) {
                const int tap = rg_tap(&own, window, row, column);
                if (tap < 0)
                    memset(patches, 0, (size_t)channels * sizeof(float));
                else
                    memcpy(patches, rg_pixel(memory, &own.in[0], tap),
                           (size_t)channels * sizeof(float));
            }
        }
    }
}

extern const RgLayerKernels RG_LAYER_KERNELS(RG_TARGET);

#define RENDER_ENTRY(name, ...) render_##name,
#define KERNELS_(target)                                                                           \
    const RgKernels rg_kernels_##target = {                                                        \
        #target, {RG_LAYOUTS(RENDER_ENTRY)}, forward, gather_patches, &RG_LAYER_KERNELS(target)}
#define KERNELS(target) KERNELS_(target)
KERNELS(RG_TARGET);
