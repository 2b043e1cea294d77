/* Built once per instruction set, with RG_TARGET as its name. */
#include "forward.h"
#include "matrix.h"

static const float *patches(const RgOp *op, const RgMemory *memory, int first, int end, float *room)
{
    const RgOp own = *op;
    const RgMemory own_memory = *memory;
    float *patch = room;

    if (rg_conv_is_pointwise(op))
        return rg_pixel(memory, &op->in[0], 0) + (ptrdiff_t)first * rg_patch_size(op);
    for (int pixel = first; pixel < end; pixel++) {
        const RgSpot window = rg_window(&own, pixel);
        for (int row = 0; row < own.size; row++) {
            for (int column = 0; column < own.size; column++, patch += own.in[0].channels) {
                const int tap = rg_tap(&own, window, row, column);
                VECTORS_FOR (c, own.in[0].channels)
                    vector_store(patch + c, tap < 0 ? vector_zero()
                                                    : vector_get(&own_memory, &own.in[0], tap, c));
            }
        }
    }
    return room;
}

#define FORWARD_CASE(kind, pass, backward)                                                         \
    case RG_OP_##kind:                                                                             \
        for (int task = first; task < end; task++)                                                 \
            pass(&own, &own_memory, task);                                                         \
        break;

static void forward(const RgOp *op, const RgMemory *memory, int first, int end, float *room)
{
    /* Copies, which stores to the tensors cannot alias. */
    const RgOp own = *op;
    const RgMemory own_memory = *memory;

    if (op->kind == RG_OP_CONV)
        multiply(rg_pixel(memory, &op->out, first), false,
                 (RgMatrix){patches(op, memory, first, end, room), false},
                 (RgMatrix){memory->weights + op->weight, true}, end - first, op->out.channels,
                 rg_patch_size(op));
    if (rg_is_bare_product(op))
        return;
    switch (own.kind) {
        RG_OPS(FORWARD_CASE) /* NOLINT(bugprone-branch-clone): some share a pass */
    default:
        break;
    }
}

const RgLayerKernels RG_LAYER_KERNELS(RG_TARGET) = {multiply, patches, forward};
