/* Each operation's forward pass, for one output pixel. The team shares out the channels. */
#pragma once

#include "cube.h"
#include "op.h"
#include "thumbnail.h"

RG_INLINE float activate(RgActivation activation, float value)
{
    if (activation == RG_SIGMOID)
        return rg_sigmoid(value);
    return rg_max(value, value * rg_leak(activation));
}

/* All of a convolution but its matrix product, which a library has left in the output. */
RG_INLINE void conv_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const float *bias = memory->weights + op->bias, *skip = rg_pixel(memory, &op->in[1], pixel);
    float *out = rg_pixel(memory, &op->out, pixel);

    if (op->in[1].channels) {
        TEAM_FOR (c, op->out.channels)
            out[c] += skip[c];
    }
    TEAM_FOR (c, op->out.channels)
        out[c] = activate(op->activation, out[c] + bias[c]);
}

RG_INLINE void depthwise_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int channels = op->out.channels;
    const RgWindow window = rg_window(op, pixel);
    const float *weight = memory->weights + op->weight, *in[9];
    float *out = rg_pixel(memory, &op->out, pixel), inside[9];

    UNROLLED_FOR (i, 9) {
        const int tap = rg_tap(op, window, i / 3, i % 3);
        inside[i] = (float)(tap >= 0);
        in[i] = rg_pixel(memory, &op->in[0], tap >= 0 ? tap : pixel);
    }
    RG_INDEPENDENT
    TEAM_FOR (c, channels) {
        float sum = memory->weights[op->bias + c];
        UNROLLED_FOR (i, 9)
            sum += inside[i] * in[i][c] * weight[i * channels + c];
        out[c] = sum;
    }
}

typedef struct {
    float mean, scale;
} Moments;

RG_INLINE Moments moments(const float *values, int count)
{
    float sum = 0, squares = 0;

    TEAM_FOR (c, count)
        sum += values[c];
    team_sum(&sum, 1);
    const float mean = sum / (float)count;
    TEAM_FOR (c, count)
        squares += (values[c] - mean) * (values[c] - mean);
    team_sum(&squares, 1);
    const Moments result = {mean, 1 / sqrtf(squares / (float)count + RG_NORM_EPSILON)};
    return result;
}

RG_INLINE void norm_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const float *in = rg_pixel(memory, &op->in[0], pixel);
    const float *weight = memory->weights + op->weight, *bias = memory->weights + op->bias;
    const Moments m = moments(in, op->out.channels);
    float *out = rg_pixel(memory, &op->out, pixel);

    TEAM_FOR (c, op->out.channels)
        out[c] = (in[c] - m.mean) * m.scale * weight[c] + bias[c];
}

RG_INLINE void gate_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const float *in = rg_pixel(memory, &op->in[0], pixel);
    float *out = rg_pixel(memory, &op->out, pixel);

    TEAM_FOR (c, op->out.channels)
        out[c] = in[c] * in[op->out.channels + c];
}

RG_INLINE int factor_pixel(const RgOp *op, int pixel)
{
    return rg_pixels(&op->in[1]) == 1 ? pixel / rg_pixels(&op->out) : pixel;
}

RG_INLINE void multiply_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const float *in = rg_pixel(memory, &op->in[0], pixel);
    const float *factor = rg_pixel(memory, &op->in[1], factor_pixel(op, pixel));
    const float *skip = rg_pixel(memory, &op->in[2], pixel);
    float *out = rg_pixel(memory, &op->out, pixel);

    TEAM_FOR (c, op->out.channels)
        out[c] = in[c] * factor[c] + (op->in[2].channels ? skip[c] : 0);
}

RG_INLINE void pool_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int channels = op->out.channels, size = op->size, averaged = op->averaged;
    const ptrdiff_t pitch = (ptrdiff_t)op->in[0].width * channels;
    const float *in = rg_pixel(memory, &op->in[0], rg_tap(op, rg_window(op, pixel), 0, 0));
    const float share = 1 / (float)(size * size);
    float *out = rg_pixel(memory, &op->out, pixel);

    TEAM_FOR (c, channels)
        out[c] = c < averaged ? 0 : in[c];
    /* Windows are whole 4x4 tiles, whose loads a GPU can have in flight together. */
    for (int y = 0; y < size; y += 4) {
        for (int x = 0; x < size; x += 4) {
            const float *tile = in + y * pitch + (ptrdiff_t)x * channels;
            RG_INDEPENDENT
            TEAM_FOR (c, channels) {
                float sum = 0, highest = out[c];
                UNROLLED_FOR (i, 16) {
                    const float value = tile[i / 4 * pitch + (ptrdiff_t)(i % 4) * channels + c];
                    sum += value;
                    highest = rg_max(highest, value);
                }
                const float mean = out[c] + sum * share;
                out[c] = c < averaged ? mean : highest;
            }
        }
    }
}

/* The table's axes are brightness and two of colour, which are finest around grey. */
RG_INLINE RgCubePlace table_place(const RgOp *op, const RgMemory *memory, int pixel)
{
    const float *features = rg_pixel(memory, &op->in[0], rg_tap(op, rg_window(op, pixel), 0, 0));

    return rg_cube_place(RG_TABLE_SIDE,
                         rg_clamp(features[0] / RG_GREY_SCALE + RG_GREY_MIDDLE, 0, 1),
                         0.5f + 0.5f * features[1] / (fabsf(features[1]) + 1),
                         0.5f + 0.5f * features[2] / (fabsf(features[2]) + 1));
}

RG_INLINE void look_up_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int channels = op->out.channels;
    const RgCubePlace place = table_place(op, memory, pixel);
    const float *table = memory->weights + op->weight;
    float *out = rg_pixel(memory, &op->out, pixel);

    RG_INDEPENDENT
    TEAM_FOR (c, channels) {
        float sum = 0;
        UNROLLED_FOR (i, 4)
            sum += place.weight[i] * table[(ptrdiff_t)place.corner[i] * channels + c];
        out[c] = sum;
    }
}

RG_INLINE void rg_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    switch (op->kind) {
    case RG_OP_CONV:
        conv_forward(op, memory, pixel);
        break;
    case RG_OP_DEPTHWISE:
        depthwise_forward(op, memory, pixel);
        break;
    case RG_OP_NORM:
        norm_forward(op, memory, pixel);
        break;
    case RG_OP_GATE:
        gate_forward(op, memory, pixel);
        break;
    case RG_OP_MULTIPLY:
        multiply_forward(op, memory, pixel);
        break;
    case RG_OP_POOL:
        pool_forward(op, memory, pixel);
        break;
    case RG_OP_LOOK_UP:
        look_up_forward(op, memory, pixel);
        break;
    default:
        break;
    }
}
