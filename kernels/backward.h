/* Each operation's backward pass, for one output pixel. It adds to the gradients of the
 * operation's inputs and weights. Only the trainer includes this. */
#pragma once

#include "forward.h"

/* Leaves the gradient before the activation in place of the one after it, for the library's
 * matrix products. */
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

RG_INLINE void depthwise_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                  int pixel)
{
    const int channels = op->out.channels;
    const RgWindow window = rg_window(op, pixel);
    const float *grad = rg_pixel(grads, &op->out, pixel);

    TEAM_FOR (c, channels)
        rg_accumulate(&grads->weights[op->bias + c], grad[c]);
    for (int i = 0; i < 9; i++) {
        const int tap = rg_tap(op, window, i / 3, i % 3), weight = op->weight + i * channels;
        if (tap < 0)
            continue;
        const float *in = rg_pixel(memory, &op->in[0], tap);
        float *in_grad = rg_pixel(grads, &op->in[0], tap);
        RG_INDEPENDENT
        TEAM_FOR (c, channels) {
            rg_accumulate(&in_grad[c], grad[c] * memory->weights[weight + c]);
            rg_accumulate(&grads->weights[weight + c], grad[c] * in[c]);
        }
    }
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
    team_sum(sums, 2);
    TEAM_FOR (c, channels) {
        const float normal = (in[c] - m.mean) * m.scale;
        in_grad[c] +=
            m.scale * (grad[c] * weight[c] - (sums[0] + normal * sums[1]) / (float)channels);
    }
}

RG_INLINE void gate_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                             int pixel)
{
    const int half = op->out.channels;
    const float *in = rg_pixel(memory, &op->in[0], pixel), *grad = rg_pixel(grads, &op->out, pixel);
    float *in_grad = rg_pixel(grads, &op->in[0], pixel);

    RG_INDEPENDENT
    TEAM_FOR (c, half) {
        in_grad[c] += grad[c] * in[half + c];
        in_grad[half + c] += grad[c] * in[c];
    }
}

RG_INLINE void multiply_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads,
                                 int pixel)
{
    const int other = factor_pixel(op, pixel);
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
    const RgWindow window = rg_window(op, pixel);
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

RG_INLINE void rg_backward(const RgOp *op, const RgMemory *memory, const RgMemory *grads, int pixel)
{
    switch (op->kind) {
    case RG_OP_CONV:
        conv_backward(op, memory, grads, pixel);
        break;
    case RG_OP_DEPTHWISE:
        depthwise_backward(op, memory, grads, pixel);
        break;
    case RG_OP_NORM:
        norm_backward(op, memory, grads, pixel);
        break;
    case RG_OP_GATE:
        gate_backward(op, memory, grads, pixel);
        break;
    case RG_OP_MULTIPLY:
        multiply_backward(op, memory, grads, pixel);
        break;
    case RG_OP_POOL:
        pool_backward(op, memory, grads, pixel);
        break;
    case RG_OP_LOOK_UP:
        look_up_backward(op, memory, grads, pixel);
        break;
    default:
        break;
    }
}
