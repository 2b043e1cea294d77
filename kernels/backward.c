#include "backward.h"
#include "backward_cpu.h"
#include "per_target.h"
#include "picture/backward.h"

PER_TARGET void rg_backward_cpu(const RgOp *op, const RgMemory *memory, const RgMemory *grads)
{
    const RgOp own = *op;
    const int pixels = rg_is_bare_product(op) ? 0 : memory->batch * rg_pixels(&own.out);

    if (rg_is_picture_op(op)) {
        for (int pixel = 0; pixel < pixels; pixel++)
            rg_picture_backward(&own, memory, grads, pixel);
    } else {
        for (int pixel = 0; pixel < pixels; pixel++)
            rg_backward(&own, memory, grads, pixel);
    }
}

PER_TARGET void rg_scatter_patches(const RgOp *op, const RgMemory *grads, const float *patches)
{
    const int channels = op->in[0].channels;

    for (int pixel = 0; pixel < grads->batch * rg_pixels(&op->out); pixel++) {
        const RgWindow window = rg_window(op, pixel);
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
