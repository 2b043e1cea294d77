/* Each operation's backward pass, for one output pixel. It adds to the gradients of the
 * operation's inputs and weights. Only the trainer includes this. */
#pragma once

#include "forward.h"

#define RG_UNUSED __attribute__((unused))

/* Rounding passes no gradient. */
#define no_backward(op, memory, grads, pixel) ((void)(op), (void)(memory), (void)(grads))

/* Leaves the gradient before the activation in place of the one after it, for the matrix products.
 */
RG_INLINE void conv_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                             int pixel)
{
    const float *out = rg_pixel(memory, &op->out, pixel);
    float *grad = rg_pixel(grads, &op->out, pixel), *skip = rg_pixel(grads, &op->in[1], pixel);
    float *bias = grads->weights + op->bias;

    if (op->activation == RG_SIGMOID) {
        TEAM_FOR (c, op->out.channels)
            grad[c] *= out[c] * (1 - out[c]);
    } else if (op->activation != RG_LINEAR) {
        const float leak = rg_leak(op->activation);
        TEAM_FOR (c, op->out.channels)
            grad[c] *= out[c] > 0 ? 1 : leak;
    }
    TEAM_FOR (c, op->out.channels)
        rg_accumulate(&bias[c], grad[c]);
    TEAM_FOR (c, op->in[1].channels)
        skip[c] += grad[c];
}

RG_INLINE void norm_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                             int pixel)
{
    const int channels = op->out.channels;
    const float *in = rg_pixel(memory, &op->in[0], pixel), *weight = memory->weights + op->weight;
    const float *grad = rg_pixel(grads, &op->out, pixel);
    const Moments m = moments(in, channels);
    float *in_grad = rg_pixel(grads, &op->in[0], pixel), sums[2] = {0, 0};

    RG_INDEPENDENT
    TEAM_FOR (c, channels) {
        const float normal = (in[c] - m.mean) * m.scale;
        sums[0] += grad[c] * weight[c];
        sums[1] += grad[c] * weight[c] * normal;
        rg_accumulate(&grads->weights[op->weight + c], grad[c] * normal);
        rg_accumulate(&grads->weights[op->bias + c], grad[c]);
    }
    sums[0] = pixel_sum(sums[0]);
    sums[1] = pixel_sum(sums[1]);
    TEAM_FOR (c, channels) {
        const float normal = (in[c] - m.mean) * m.scale;
        in_grad[c] +=
            m.scale * (grad[c] * weight[c] - (sums[0] + normal * sums[1]) / (float)channels);
    }
}

RG_INLINE void multiply_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                 int pixel)
{
    const int other = rg_window_about(&op->in[1], &op->out, pixel);
    const float *in = rg_pixel(memory, &op->in[0], pixel), *grad = rg_pixel(grads, &op->out, pixel);
    const float *factor = rg_pixel(memory, &op->in[1], other);
    float *in_grad = rg_pixel(grads, &op->in[0], pixel), *skip = rg_pixel(grads, &op->in[2], pixel);
    float *factor_grad = rg_pixel(grads, &op->in[1], other);

    TEAM_FOR (c, op->out.channels) {
        in_grad[c] += grad[c] * factor[c];
        rg_accumulate(&factor_grad[c], grad[c] * in[c]);
    }
    TEAM_FOR (c, op->in[2].channels)
        skip[c] += grad[c];
}

RG_INLINE void pool_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                             int pixel)
{
    const RgSpot window = rg_window(op, pixel);
    const float *out = rg_pixel(memory, &op->out, pixel), *grad = rg_pixel(grads, &op->out, pixel);
    const float share = 1 / (float)(op->size * op->size);

    for (int i = 0; i < op->size * op->size; i++) {
        const int tap = rg_tap(op, window, i / op->size, i % op->size);
        const float *in = rg_pixel(memory, &op->in[0], tap);
        float *in_grad = rg_pixel(grads, &op->in[0], tap);
        RG_INDEPENDENT
        TEAM_FOR (c, op->out.channels) {
            const float highest = in[c] == out[c] ? 1 : 0;
            in_grad[c] += grad[c] * (c < op->averaged ? share : highest);
        }
    }
}

RG_INLINE void look_up_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                int pixel)
{
    const int channels = op->out.channels;
    const RgCubePlace place = table_place(op, memory, pixel);
    const float *grad = rg_pixel(grads, &op->out, pixel);
    float *table = grads->weights + op->weight;

    RG_INDEPENDENT
    TEAM_FOR (c, channels) {
        UNROLLED_FOR (i, 4)
            rg_accumulate(&table[(ptrdiff_t)place.corner[i] * channels + c],
                          place.weight[i] * grad[c]);
    }
}

RG_INLINE void flatten_backward(const RgOp *op, RG_UNUSED const RgMemory *memory,
                                const RgMemory *grads, int pixel)
{
    TEAM_FOR (c, op->out.channels)
        *flattened(op, grads, pixel, c) += rg_pixel(grads, &op->out, pixel)[c];
}

/* Does nothing if the tensor is absent. */
RG_INLINE void vector_add(const RgMemory *grads, const RgTensor *tensor, int pixel, int c,
                          RgVector vector)
{
    if (tensor->channels)
        vector_accumulate(rg_pixel(grads, tensor, pixel) + c, vector);
}

RG_INLINE void resample_backward(const RgOp *op, RG_UNUSED const RgMemory *memory,
                                 const RgMemory *grads, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);

    for (int row = 0; row < taps_down(op); row++) {
        for (int column = 0; column < taps_across(op); column++) {
            const Tap tap = resample_tap(op, spot, row, column);
            VECTORS_FOR (c, op->out.channels)
                vector_accumulate(joined_at(op, grads, tap.index, c),
                                  vector_get(grads, &op->out, pixel, c) * tap.weight);
        }
    }
}

/* Of equal maxima the first takes all. */
RG_INLINE void max_pool_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                 int pixel)
{
    const RgSpot window = rg_window(op, pixel);

    VECTORS_FOR (c, op->out.channels) {
        const RgVector highest = vector_get(memory, &op->out, pixel, c);
        RgVector left = vector_get(grads, &op->out, pixel, c);

        for (int corner = 0; corner < 4; corner++) {
            const int source = rg_tap(op, window, corner / 2, corner % 2);
            RgVector share = vector_get(memory, &op->in[0], source, c);
            UNROLLED_FOR (i, RG_VECTOR)
                share[i] = share[i] == highest[i] ? left[i] : 0;
            vector_add(grads, &op->in[0], source, c, share);
            left -= share;
        }
    }
}

RG_INLINE void move_backward(const RgOp *op, RG_UNUSED const RgMemory *memory,
                             const RgMemory *grads, int pixel)
{
    float *source = moved_from(op, grads, pixel);

    VECTORS_FOR (c, op->out.channels) {
        const RgVector grad = vector_get(grads, &op->out, pixel, c);
        vector_accumulate(source + c, grad * op->gain);
        vector_add(grads, &op->in[1], pixel, c, grad);
    }
}

RG_INLINE void biased_backward(const RgOp *op, const RgMemory *grads, int pixel, int c,
                               RgVector grad)
{
    vector_add(grads, &op->in[0], pixel, c, grad);
    vector_accumulate(grads->weights + op->carried_bias + c, grad);
}

RG_INLINE void depthwise_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                  RgSpot window, int c, RgVector grad)
{
    vector_accumulate(grads->weights + op->bias + c, grad);
    for (int tap = 0; tap < 9; tap++) {
        const int other = rg_tap(op, window, tap / 3, tap % 3);
        const int weight = op->weight + tap * op->in[0].channels + c;
        if (other < 0)
            continue;
        vector_accumulate(grads->weights + weight, grad * biased(op, memory, other, c));
        biased_backward(op, grads, other, c, grad * vector_weight(memory, weight));
    }
}

RG_INLINE void depthwise_gate_backward(const RgOp *op, const RgMemory *memory,
                                       const RgMemory *grads, int pixel)
{
    const RgSpot window = rg_window(op, pixel);

    VECTORS_FOR (c, op->out.channels) {
        const RgVector grad = vector_get(grads, &op->out, pixel, c);
        const Halves sums = depthwise(op, memory, window, c);
        depthwise_backward(op, memory, grads, window, c, grad * sums.half[1]);
        depthwise_backward(op, memory, grads, window, op->out.channels + c, grad * sums.half[0]);
    }
}

RG_INLINE void gate_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                             int pixel)
{
    VECTORS_FOR (c, op->out.channels) {
        const RgVector grad = vector_get(grads, &op->out, pixel, c);
        const int partner = op->out.channels + c;
        biased_backward(op, grads, pixel, c, grad * biased(op, memory, pixel, partner));
        biased_backward(op, grads, pixel, partner, grad * biased(op, memory, pixel, c));
    }
}

RG_INLINE void residual_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                 int pixel)
{
    VECTORS_FOR (c, op->out.channels) {
        const RgVector grad = vector_get(grads, &op->out, pixel, c);
        vector_accumulate(grads->weights + op->weight + c, grad * biased(op, memory, pixel, c));
        biased_backward(op, grads, pixel, c, grad * vector_weight(memory, op->weight + c));
        vector_add(grads, &op->in[1], pixel, c, grad);
    }
}

RG_INLINE void squash_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                               int pixel)
{
    VECTORS_FOR (c, op->out.channels) {
        const RgVector out = vector_get(memory, &op->out, pixel, c);
        vector_add(grads, &op->in[0], pixel, c,
                   vector_get(grads, &op->out, pixel, c) * (out - out * out) * 2.0f);
    }
}

RG_INLINE void cubic_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                              int pixel)
{
    const FilterSpot at = filter_spot(op, pixel);
    const RgVector in = vector_get(memory, &op->in[0], pixel, 0),
                   out = vector_get(memory, &op->out, pixel, 0);
    RgVector grad = vector_get(grads, &op->out, pixel, 0);

    UNROLLED_FOR (c, 3) {
        const float *coefficients =
            rg_pixel(memory, &op->in[1], at.sample) + (ptrdiff_t)c * op->size;
        float *term_grads = rg_pixel(grads, &op->in[1], at.sample) + (ptrdiff_t)c * op->size;

        grad[c] = out[c] > 0 && out[c] < 1 ? grad[c] : 0;
        if (op->size)
            grad[c] *= 1 + cubic_polynomial(op, coefficients, at, in[c], term_grads, grad[c])[1];
    }
    const RgVector colours = {grad[0], grad[1], grad[2]};
    vector_add(grads, &op->in[0], pixel, 0, colours);
}

RG_INLINE void local_filters_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                      int pixel)
{
    const FilterSpot at = filter_spot(op, pixel);
    const RgVector out = vector_get(memory, &op->out, pixel, 0),
                   grad = vector_get(grads, &op->out, pixel, 0);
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
        const Dual slopes = fused(op, memory, pixel, c) * rg_pixel(grads, &op->out, pixel)[c];
        UNROLLED_FOR (input, 3)
            if (op->in[input].channels)
                rg_accumulate(rg_pixel(grads, &op->in[input], pixel) + c, slopes[input + 1]);
    }
}
