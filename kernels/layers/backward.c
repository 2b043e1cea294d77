/* The backward pass on the CPU. Only the trainer links this. */
#include "backward.h"
#include "../simd/per_target.h"
#include "cpu.h"

#define BACKWARD_CASE(kind, forward, backward)                                                     \
    case RG_OP_##kind:                                                                             \
        for (int pixel = first; pixel < end; pixel++)                                              \
            backward(&own, memory, grads, pixel);                                                  \
        break;

PER_TARGET void rg_backward_cpu(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                int first, int end)
{
    const RgOp own = *op;

    switch (own.kind) {
        RG_OPS(BACKWARD_CASE) /* NOLINT(bugprone-branch-clone): some share a pass */
    default:
        break;
    }
}

PER_TARGET void rg_scatter_patches(const RgOp *op, const RgMemory *grads, int first, int end,
                                   const float *patches)
{
    const int channels = op->in[0].channels;

    for (int pixel = first; pixel < end; pixel++) {
        const RgSpot window = rg_window(op, pixel);
        for (int i = 0; i < op->size * op->size; i++, patches += channels) {
            const int tap = rg_tap(op, window, i / op->size, i % op->size);
            if (tap < 0)
                continue;
            float *grad = rg_pixel(grads, &op->in[0], tap);
            for (int c = 0; c < channels; c++)
                grad[c] += patches[c];
        }
    }
}
