/* The forward pass of a picture network's operations, for one output pixel.
 *
 * These networks see whole frames, so their time goes to moving memory. Unlike ../forward.h, whose
 * thumbnails are bound by latency, this moves whole runs, stores fp16 if asked, and fuses the
 * NAFBlock's steps between its matrix products. */
#pragma once

#include "deeplpf.h"
#include "resample.h"

RG_INLINE void conv_runs_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RUNS_FOR (c, op->out.channels) {
        RgRun sum = run_get(memory, &op->out, pixel, c) + run_weight(memory, op->bias + c) +
                    run_get_any(memory, &op->in[1], pixel, c);
        if (op->activation == RG_SIGMOID) {
            UNROLLED_FOR (i, RG_RUN)
                sum[i] = rg_sigmoid(sum[i]);
        } else if (op->activation != RG_LINEAR) {
            UNROLLED_FOR (i, RG_RUN)
                sum[i] = rg_max(sum[i], sum[i] * rg_leak(op->activation));
        }
        run_put(memory, &op->out, pixel, c, sum);
    }
}

RG_INLINE void norm_runs_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int channels = op->out.channels;
    RgRun sum = run_zero(), squares = run_zero();

    RUNS_FOR (c, channels)
        sum += run_get(memory, &op->in[0], pixel, c);
    const float mean = pixel_sum(run_total(sum)) / (float)channels;
    RUNS_FOR (c, channels) {
        const RgRun centred = run_get(memory, &op->in[0], pixel, c) - mean;
        squares += centred * centred;
    }
    const float scale =
        1 / sqrtf(pixel_sum(run_total(squares)) / (float)channels + RG_NORM_EPSILON);
    RUNS_FOR (c, channels) {
        const RgRun normal = (run_get(memory, &op->in[0], pixel, c) - mean) * scale;
        run_put(memory, &op->out, pixel, c,
                normal * run_weight(memory, op->weight + c) + run_weight(memory, op->bias + c));
    }
}

RG_INLINE void multiply_runs_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int other = rg_window_about(&op->in[1], &op->out, pixel);

    RUNS_FOR (c, op->out.channels)
        run_put(memory, &op->out, pixel, c,
                run_get(memory, &op->in[0], pixel, c) * run_get(memory, &op->in[1], other, c) +
                    run_get_any(memory, &op->in[2], pixel, c));
}

RG_INLINE void max_pool_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);

    RUNS_FOR (c, op->out.channels) {
        RgRun highest = run_get(memory, &op->in[0], pooled_pixel(op, spot, 0), c);
        UNROLLED_FOR (corner, 3) {
            const RgRun other = run_get(memory, &op->in[0], pooled_pixel(op, spot, corner + 1), c);
            UNROLLED_FOR (i, RG_RUN)
                highest[i] = rg_max(highest[i], other[i]);
        }
        run_put(memory, &op->out, pixel, c, highest);
    }
}

RG_INLINE void shuffle_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgValue *in = shuffled_at(op, memory, pixel);

    RUNS_FOR (c, op->out.channels)
        run_put(memory, &op->out, pixel, c,
                run_load(in + c) + run_get_any(memory, &op->in[1], pixel, c));
}

RG_INLINE void mix_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int source = turned_pixel(op, pixel);

    RUNS_FOR (c, op->out.channels)
        run_put(memory, &op->out, pixel, c,
                run_get(memory, &op->in[0], source, c) * op->gain +
                    run_get_any(memory, &op->in[1], pixel, c));
}

/* in[0], with the bias that its convolution left out. */
RG_INLINE RgRun biased(const RgOp *op, const RgMemory *memory, int pixel, int c)
{
    return run_get(memory, &op->in[0], pixel, c) + run_weight(memory, op->carried_bias + c);
}

/* The number of one of the 3x3 pixels about this one, or -1 outside the picture. */
RG_INLINE int neighbour(const RgTensor *tensor, RgSpot spot, int pixel, int tap)
{
    const int dy = tap / 3 - 1, dx = tap % 3 - 1;
    const bool inside = (unsigned)(spot.y + dy) < (unsigned)tensor->height &&
                        (unsigned)(spot.x + dx) < (unsigned)tensor->width;
    return inside ? pixel + dy * tensor->width + dx : -1;
}

RG_INLINE RgRun depthwise_run(const RgOp *op, const RgMemory *memory, RgSpot spot, int pixel, int c)
{
    RgRun sum = run_weight(memory, op->bias + c);

    UNROLLED_FOR (tap, 9) {
        const int other = neighbour(&op->out, spot, pixel, tap);
        if (other >= 0)
            sum += biased(op, memory, other, c) *
                   run_weight(memory, op->weight + tap * op->in[0].channels + c);
    }
    return sum;
}

RG_INLINE void depthwise_gate_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);

    RUNS_FOR (c, op->out.channels)
        run_put(memory, &op->out, pixel, c,
                depthwise_run(op, memory, spot, pixel, c) *
                    depthwise_run(op, memory, spot, pixel, op->out.channels + c));
}

RG_INLINE void biased_gate_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RUNS_FOR (c, op->out.channels)
        run_put(memory, &op->out, pixel, c,
                biased(op, memory, pixel, c) * biased(op, memory, pixel, op->out.channels + c));
}

RG_INLINE void residual_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RUNS_FOR (c, op->out.channels)
        run_put(memory, &op->out, pixel, c,
                biased(op, memory, pixel, c) * run_weight(memory, op->weight + c) +
                    run_get(memory, &op->in[1], pixel, c));
}

RG_INLINE void quantise_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RgRun out = run_zero();

    UNROLLED_FOR (i, 6)
        out[i] = rintf(255 * rg_clamp(run_get(memory, &op->in[i / 3], pixel, 0)[2 - i % 3], 0, 1));
    run_put(memory, &op->out, pixel, 0, out);
}

RG_INLINE void squash_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RUNS_FOR (c, op->out.channels) {
        RgRun run = run_get(memory, &op->in[0], pixel, c);
        UNROLLED_FOR (i, RG_RUN)
            run[i] = squash(run[i]);
        run_put(memory, &op->out, pixel, c, run);
    }
}

/* Each step has its own loop on the CPU and its own kernel on the GPU. */
#define RG_PICTURE_STEPS(X)                                                                        \
    X(CONV, conv_runs_forward)                                                                     \
    X(NORM, norm_runs_forward)                                                                     \
    X(MULTIPLY, multiply_runs_forward)                                                             \
    X(RESAMPLE, resample_forward)                                                                  \
    X(MAX_POOL, max_pool_forward)                                                                  \
    X(SHUFFLE, shuffle_forward)                                                                    \
    X(MIX, mix_forward)                                                                            \
    X(DEPTHWISE_GATE, depthwise_gate_forward)                                                      \
    X(BIASED_GATE, biased_gate_forward)                                                            \
    X(RESIDUAL, residual_forward)                                                                  \
    X(QUANTISE, quantise_forward)                                                                  \
    X(SQUASH, squash_forward)                                                                      \
    X(CUBIC, cubic_forward)                                                                        \
    X(GRADUATED, local_filters_forward)                                                            \
    X(ELLIPTICAL, local_filters_forward)                                                           \
    X(FUSE, fuse_forward)                                                                          \
    X(BOX, box_forward)

/* How many teams an operation has work for: its pixels, or its stretches. */
RG_INLINE int rg_picture_tasks(const RgOp *op, int batch)
{
    const RgTensor tasks = op->kind == RG_OP_BOX ? box_stretches(op) : op->out;
    return batch * rg_pixels(&tasks);
}

/* Whether an operation is one that only picture networks have. */
RG_INLINE bool rg_is_picture_op(const RgOp *op)
{
    return op->kind >= RG_OP_RESAMPLE;
}

/* Whether an operation is a matrix product and nothing more. */
RG_INLINE bool rg_is_bare_product(const RgOp *op)
{
    return op->kind == RG_OP_CONV && op->bias == RG_ABSENT;
}
