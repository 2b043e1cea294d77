/* The backward pass of the operations that only picture networks have, for one output pixel. It
 * adds to the gradients of the operation's inputs and weights. Only the trainer includes this. */
#pragma once

#include "forward.h"

/* Does nothing if the tensor is absent. */
RG_INLINE void run_add(const RgMemory *grads, const RgTensor *tensor, int pixel, int c, RgRun run)
{
    if (tensor->channels)
        run_accumulate(run_at(grads, tensor, pixel, c), run);
}

RG_INLINE void resample_backward(const RgOp *op, const RgMemory *grads, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);

    for (int row = 0; row < taps_down(op); row++) {
        for (int column = 0; column < taps_across(op); column++) {
            const Tap tap = resample_tap(op, spot, row, column);
            RUNS_FOR (c, op->out.channels)
                run_accumulate(joined_at(op, grads, tap.index, c),
                               run_get(grads, &op->out, pixel, c) * tap.weight);
        }
    }
}

/* Of equal maxima the first takes all. */
RG_INLINE void max_pool_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                 int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);

    RUNS_FOR (c, op->out.channels) {
        const RgRun highest = run_get(memory, &op->out, pixel, c);
        RgRun left = run_get(grads, &op->out, pixel, c);

        for (int corner = 0; corner < 4; corner++) {
            const int source = pooled_pixel(op, spot, corner);
            RgRun share = run_get(memory, &op->in[0], source, c);
            UNROLLED_FOR (i, RG_RUN)
                share[i] = share[i] == highest[i] ? left[i] : 0;
            run_add(grads, &op->in[0], source, c, share);
            left -= share;
        }
    }
}

RG_INLINE void move_backward(const RgOp *op, const RgMemory *grads, int pixel)
{
    const bool shuffles = op->kind == RG_OP_SHUFFLE;
    float *source = shuffles ? shuffled_at(op, grads, pixel)
                             : run_at(grads, &op->in[0], turned_pixel(op, pixel), 0);

    RUNS_FOR (c, op->out.channels) {
        const RgRun grad = run_get(grads, &op->out, pixel, c);
        run_accumulate(source + c, grad * (shuffles ? 1 : op->gain));
        run_add(grads, &op->in[1], pixel, c, grad);
    }
}

RG_INLINE void biased_backward(const RgOp *op, const RgMemory *grads, int pixel, int c, RgRun grad)
{
    run_add(grads, &op->in[0], pixel, c, grad);
    run_accumulate(grads->weights + op->carried_bias + c, grad);
}

/* The channel that the gate multiplies channel `c` with. */
RG_INLINE int gate_partner(const RgOp *op, int c)
{
    return (c + op->out.channels) % op->in[0].channels;
}

RG_INLINE void depthwise_gate_backward(const RgOp *op, const RgMemory *memory,
                                       const RgMemory *grads, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);

    RUNS_FOR (c, op->in[0].channels) {
        const RgRun grad = run_get(grads, &op->out, pixel, c % op->out.channels) *
                           depthwise_run(op, memory, spot, pixel, gate_partner(op, c));

        run_accumulate(grads->weights + op->bias + c, grad);
        for (int tap = 0; tap < 9; tap++) {
            const int other = neighbour(&op->out, spot, pixel, tap);
            const int weight = op->weight + tap * op->in[0].channels + c;
            if (other < 0)
                continue;
            run_accumulate(grads->weights + weight, grad * biased(op, memory, other, c));
            biased_backward(op, grads, other, c, grad * run_weight(memory, weight));
        }
    }
}

RG_INLINE void biased_gate_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                    int pixel)
{
    RUNS_FOR (c, op->in[0].channels)
        biased_backward(op, grads, pixel, c,
                        run_get(grads, &op->out, pixel, c % op->out.channels) *
                            biased(op, memory, pixel, gate_partner(op, c)));
}

RG_INLINE void residual_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                 int pixel)
{
    RUNS_FOR (c, op->out.channels) {
        const RgRun grad = run_get(grads, &op->out, pixel, c);
        run_accumulate(grads->weights + op->weight + c, grad * biased(op, memory, pixel, c));
        biased_backward(op, grads, pixel, c, grad * run_weight(memory, op->weight + c));
        run_add(grads, &op->in[1], pixel, c, grad);
    }
}

RG_INLINE void squash_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                               int pixel)
{
    RUNS_FOR (c, op->out.channels) {
        const RgRun out = run_get(memory, &op->out, pixel, c);
        run_add(grads, &op->in[0], pixel, c,
                run_get(grads, &op->out, pixel, c) * (out - out * out) * 2.0f);
    }
}

RG_INLINE void cubic_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                              int pixel)
{
    const FilterSpot at = filter_spot(op, pixel);
    const RgRun in = run_get(memory, &op->in[0], pixel, 0),
                out = run_get(memory, &op->out, pixel, 0);
    RgRun grad = run_get(grads, &op->out, pixel, 0);

    UNROLLED_FOR (c, 3) {
        const float *coefficients = run_at(memory, &op->in[1], at.sample, c * op->size);
        float *term_grads = run_at(grads, &op->in[1], at.sample, c * op->size);

        grad[c] = out[c] > 0 && out[c] < 1 ? grad[c] : 0;
        if (op->size)
            grad[c] *= 1 + cubic_polynomial(op, coefficients, at, in[c], term_grads, grad[c])[1];
    }
    const RgRun colours = {grad[0], grad[1], grad[2]};
    run_add(grads, &op->in[0], pixel, 0, colours);
}

RG_INLINE void local_filters_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                      int pixel)
{
    const FilterSpot at = filter_spot(op, pixel);
    const RgRun out = run_get(memory, &op->out, pixel, 0),
                grad = run_get(grads, &op->out, pixel, 0);
    Dual scale[DEEPLPF_MAX_INSTANCES][3] = {{{0}}};

    for (int instance = 0; instance < op->size; instance++)
        local_filter(op, memory, at, instance, scale[instance]);
    for (int i = 0; i < 3 * op->size; i++) {
        const int instance = i / 3, c = i % 3;
        float others = out[c] < 2 ? grad[c] : 0;

        for (int other = 0; other < op->size; other++)
            others *= other == instance ? 1 : scale[other][c][0];
        for (int lane = 1; lane <= LANE_SCALE; lane++)
            rg_accumulate(filter_parameter_at(op, grads, at.sample, lane, instance, c),
                          others * scale[instance][c][lane]);
    }
}

RG_INLINE void fuse_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                             int pixel)
{
    UNROLLED_FOR (c, 3) {
        const Dual slopes = fused(op, memory, pixel, c) * *run_at(grads, &op->out, pixel, c);
        UNROLLED_FOR (input, 3)
            if (op->in[input].channels)
                rg_accumulate(run_at(grads, &op->in[input], pixel, c), slopes[input + 1]);
    }
}

RG_INLINE void rg_picture_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                   int pixel)
{
    switch (op->kind) {
    case RG_OP_RESAMPLE:
    case RG_OP_BOX:
        resample_backward(op, grads, pixel);
        break;
    case RG_OP_MAX_POOL:
        max_pool_backward(op, memory, grads, pixel);
        break;
    case RG_OP_SHUFFLE:
    case RG_OP_MIX:
        move_backward(op, grads, pixel);
        break;
    case RG_OP_DEPTHWISE_GATE:
        depthwise_gate_backward(op, memory, grads, pixel);
        break;
    case RG_OP_BIASED_GATE:
        biased_gate_backward(op, memory, grads, pixel);
        break;
    case RG_OP_RESIDUAL:
        residual_backward(op, memory, grads, pixel);
        break;
    case RG_OP_SQUASH:
        squash_backward(op, memory, grads, pixel);
        break;
    case RG_OP_CUBIC:
        cubic_backward(op, memory, grads, pixel);
        break;
    case RG_OP_GRADUATED:
    case RG_OP_ELLIPTICAL:
        local_filters_backward(op, memory, grads, pixel);
        break;
    case RG_OP_FUSE:
        fuse_backward(op, memory, grads, pixel);
        break;
    default:
        break;
    }
}
