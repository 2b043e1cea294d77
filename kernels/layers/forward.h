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

RG_INLINE void shuffle_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgValue *in = shuffled_at(op, memory, pixel);

    VECTORS_FOR (c, op->out.channels)
        vector_put(memory, &op->out, pixel, c,
                   vector_load(in + c) + vector_get_any(memory, &op->in[1], pixel, c));
}

RG_INLINE void mix_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int source = turned_pixel(op, pixel);

    VECTORS_FOR (c, op->out.channels)
        vector_put(memory, &op->out, pixel, c,
                   vector_get(memory, &op->in[0], source, c) * op->gain +
                       vector_get_any(memory, &op->in[1], pixel, c));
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
#define RG_FORWARD_PASSES(X)                                                                       \
    RG_BASIC_PASSES(X)                                                                             \
    X(RESAMPLE, resample_forward)                                                                  \
    X(MAX_POOL, max_pool_forward)                                                                  \
    X(SHUFFLE, shuffle_forward)                                                                    \
    X(MIX, mix_forward)                                                                            \
    X(RESIDUAL, residual_forward)                                                                  \
    X(QUANTISE, quantise_forward)                                                                  \
    X(SQUASH, squash_forward)                                                                      \
    X(CUBIC, cubic_forward)                                                                        \
    X(GRADUATED, local_filters_forward)                                                            \
    X(ELLIPTICAL, local_filters_forward)                                                           \
    X(FUSE, fuse_forward)                                                                          \
    X(BOX, box_forward)

/* How many teams an operation has work for: its pixels, or its stretches. */
RG_INLINE int rg_op_tasks(const RgOp *op, int batch)
{
    const RgTensor tasks = op->kind == RG_OP_BOX ? box_stretches(op) : op->out;
    return batch * rg_pixels(&tasks);
}
