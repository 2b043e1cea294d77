/* The forward pass of every operation, for one output pixel.
 *
 * The papers' networks see whole frames, so their time goes to moving memory. That is why the steps
 * between a NAFBlock's matrix products are fused, and why tensors may be stored as fp16. */
#pragma once

#include "basic.h"
#include "deeplpf.h"
#include "resample.h"

RG_INLINE void max_pool_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    pool_in_tiles(op, memory, pixel, 2);
}

RG_INLINE void move_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgValue *in = moved_from(op, memory, pixel);

    VECTORS_FOR (c, op->out.channels)
        vector_put(memory, &op->out, pixel, c,
                   vector_load(in + c) * op->gain + vector_get_any(memory, &op->in[1], pixel, c));
}

RG_INLINE void residual_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    VECTORS_FOR (c, op->out.channels)
        vector_put(memory, &op->out, pixel, c,
                   biased(op, memory, pixel, c) * vector_weight(memory, op->weight + c) +
                       vector_get(memory, &op->in[1], pixel, c));
}

RG_INLINE void quantise_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RgVector out = vector_zero();

    UNROLLED_FOR (i, 6)
        out[i] =
            rintf(255 * rg_clamp(vector_get(memory, &op->in[i / 3], pixel, 0)[2 - i % 3], 0, 1));
    vector_put(memory, &op->out, pixel, 0, out);
}

RG_INLINE void squash_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    VECTORS_FOR (c, op->out.channels) {
        RgVector vector = vector_get(memory, &op->in[0], pixel, c);
        UNROLLED_FOR (i, RG_VECTOR)
            vector[i] = squash(vector[i]);
        vector_put(memory, &op->out, pixel, c, vector);
    }
}

/* Each operation has its own loop on the CPU and its own kernel on the GPU. */
#define RG_OPS(X)                                                                                  \
    RG_BASIC_OPS(X)                                                                                \
    X(RESAMPLE, resample_forward, resample_backward)                                               \
    X(BOX, box_forward, resample_backward)                                                         \
    X(MAX_POOL, max_pool_forward, max_pool_backward)                                               \
    X(SHUFFLE, move_forward, move_backward)                                                        \
    X(MIX, move_forward, move_backward)                                                            \
    X(RESIDUAL, residual_forward, residual_backward)                                               \
    X(QUANTISE, quantise_forward, no_backward)                                                     \
    X(SQUASH, squash_forward, squash_backward)                                                     \
    X(CUBIC, cubic_forward, cubic_backward)                                                        \
    X(GRADUATED, local_filters_forward, local_filters_backward)                                    \
    X(ELLIPTICAL, local_filters_forward, local_filters_backward)                                   \
    X(FUSE, fuse_forward, fuse_backward)

/* How many teams an operation has work for: its pixels, or its stretches. */
RG_INLINE int rg_op_tasks(const RgOp *op, int batch)
{
    const RgTensor tasks = op->kind == RG_OP_BOX ? box_stretches(op) : op->out;
    return batch * rg_pixels(&tasks);
}
