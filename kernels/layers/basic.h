/* The forward pass of the basic operations, for one output pixel. These are all that the video
 * networks use, and they work for vectors of any width. */
#pragma once

#include "../pixel/cube.h"
#include "../scene/thumbnail.h"
#include "vector.h"

RG_INLINE float activate(RgActivation activation, float value)
{
    if (activation == RG_SIGMOID)
        return rg_sigmoid(value);
    return rg_max(value, value * rg_leak(activation));
}

/* All of a convolution but its matrix product, which is in the output already. */
RG_INLINE void conv_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RgValue *out = rg_pixel(memory, &op->out, pixel);

    if (op->out.channels % RG_VECTOR) { /* the last layer of a video network is not padded */
        TEAM_FOR (c, op->out.channels)
            out[c] =
                (RgValue)activate(op->activation, (float)out[c] + memory->weights[op->bias + c]);
        return;
    }
    VECTORS_FOR (c, op->out.channels) {
        RgVector sum = vector_load(out + c) + vector_weight(memory, op->bias + c) +
                       vector_get_any(memory, &op->in[1], pixel, c);
        if (op->activation == RG_SIGMOID) {
            UNROLLED_FOR (i, RG_VECTOR)
                sum[i] = rg_sigmoid(sum[i]);
        } else if (op->activation != RG_LINEAR) {
            sum = vector_max(sum, sum * rg_leak(op->activation));
        }
        vector_store(out + c, sum);
    }
}

typedef struct {
    float mean, scale;
} Moments;

RG_INLINE Moments moments(const RgValue *in, int channels)
{
    RgVector sum = vector_zero(), squares = vector_zero();

    VECTORS_FOR (c, channels)
        sum += vector_load(in + c);
    const float mean = pixel_sum(vector_total(sum)) / (float)channels;
    VECTORS_FOR (c, channels) {
        const RgVector centred = vector_load(in + c) - mean;
        squares += centred * centred;
    }
    const float variance = pixel_sum(vector_total(squares)) / (float)channels;
    const Moments result = {mean, 1 / sqrtf(variance + RG_NORM_EPSILON)};
    return result;
}

RG_INLINE void norm_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgValue *in = rg_pixel(memory, &op->in[0], pixel);
    const Moments m = moments(in, op->out.channels);

    VECTORS_FOR (c, op->out.channels) {
        const RgVector normal = (vector_load(in + c) - m.mean) * m.scale;
        vector_put(memory, &op->out, pixel, c,
                   normal * vector_weight(memory, op->weight + c) +
                       vector_weight(memory, op->bias + c));
    }
}

/* The pixel of `means` whose window is about this one. Near a border the window
 * slides inwards. The means may be as small as one pixel, or as large as the map. */
RG_INLINE int rg_window_about(const RgTensor *means, const RgTensor *map, int pixel)
{
    const RgSpot spot = rg_spot(map, pixel);
    const int y = spot.y - (map->height - means->height) / 2;
    const int x = spot.x - (map->width - means->width) / 2;

    return rg_pixel_number(means, spot.sample, rg_clamp_int(y, 0, means->height - 1),
                           rg_clamp_int(x, 0, means->width - 1));
}

RG_INLINE void multiply_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const int other = rg_window_about(&op->in[1], &op->out, pixel);

    VECTORS_FOR (c, op->out.channels)
        vector_put(memory, &op->out, pixel, c,
                   vector_get(memory, &op->in[0], pixel, c) *
                           vector_get(memory, &op->in[1], other, c) +
                       vector_get_any(memory, &op->in[2], pixel, c));
}

/* in[0], with the bias that its convolution left out. */
RG_INLINE RgVector biased(const RgOp *op, const RgMemory *memory, int pixel, int c)
{
    return vector_get(memory, &op->in[0], pixel, c) + vector_weight(memory, op->carried_bias + c);
}

/* The two factors of a gate. */
typedef struct {
    RgVector half[2];
} Halves;

RG_INLINE Halves depthwise(const RgOp *op, const RgMemory *memory, RgSpot window, int c)
{
    const int channels = op->out.channels;
    Halves sums = {
        {vector_weight(memory, op->bias + c), vector_weight(memory, op->bias + channels + c)}};

    UNROLLED_FOR (tap, 9) {
        const int other = rg_tap(op, window, tap / 3, tap % 3);
        if (other >= 0)
            UNROLLED_FOR (half, 2)
                sums.half[half] +=
                    biased(op, memory, other, half * channels + c) *
                    vector_weight(memory, op->weight + (2 * tap + half) * channels + c);
    }
    return sums;
}

RG_INLINE void depthwise_gate_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgSpot window = rg_window(op, pixel);

    VECTORS_FOR (c, op->out.channels) {
        const Halves sums = depthwise(op, memory, window, c);
        vector_put(memory, &op->out, pixel, c, sums.half[0] * sums.half[1]);
    }
}

RG_INLINE void gate_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    VECTORS_FOR (c, op->out.channels)
        vector_put(memory, &op->out, pixel, c,
                   biased(op, memory, pixel, c) * biased(op, memory, pixel, op->out.channels + c));
}

/* A window is made of whole tiles, whose loads a GPU can have in flight together. */
RG_INLINE void pool_in_tiles(const RgOp *op, const RgMemory *memory, int pixel, int tile)
{
    const ptrdiff_t channels = op->out.channels, pitch = op->in[0].width * channels;
    const RgValue *in = rg_pixel(memory, &op->in[0], rg_tap(op, rg_window(op, pixel), 0, 0));
    const float share = 1 / (float)(op->size * op->size);

    VECTORS_FOR (c, op->out.channels) {
        RgVector sum = vector_zero(), highest = vector_load(in + c);
        for (int y = 0; y < op->size; y += tile) {
            for (int x = 0; x < op->size; x += tile) {
                UNROLLED_FOR (i, tile * tile) {
                    const RgVector value =
                        vector_load(in + (y + i / tile) * pitch + (x + i % tile) * channels + c);
                    sum += value;
                    highest = vector_max(highest, value);
                }
            }
        }
        vector_put(memory, &op->out, pixel, c, c < op->averaged ? sum * share : highest);
    }
}

RG_INLINE void pool_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    pool_in_tiles(op, memory, pixel, 4);
}

/* The table's axes are brightness and two of colour, which are finest around grey. */
RG_INLINE RgCubePlace table_place(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgValue *features = rg_pixel(memory, &op->in[0], rg_tap(op, rg_window(op, pixel), 0, 0));
    const float grey = features[0], u = features[1], v = features[2];

    return rg_cube_place(RG_TABLE_SIDE, rg_clamp(grey / RG_GREY_SCALE + RG_GREY_MIDDLE, 0, 1),
                         0.5f + 0.5f * u / (fabsf(u) + 1), 0.5f + 0.5f * v / (fabsf(v) + 1));
}

RG_INLINE void look_up_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgCubePlace place = table_place(op, memory, pixel);

    VECTORS_FOR (c, op->out.channels) {
        RgVector sum = vector_zero();
        UNROLLED_FOR (i, 4)
            sum += vector_weight(memory, op->weight + place.corner[i] * op->out.channels + c) *
                   place.weight[i];
        vector_put(memory, &op->out, pixel, c, sum);
    }
}

/* Where value `c` of a flattened sample comes from. */
RG_INLINE RgValue *flattened(const RgOp *op, const RgMemory *memory, int sample, int c)
{
    const int split = rg_pixels(&op->in[0]) * op->in[0].channels;
    const RgTensor *in = &op->in[c >= split];

    return rg_pixel(memory, in, sample * rg_pixels(in)) + (c >= split ? c - split : c);
}

RG_INLINE void flatten_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    TEAM_FOR (c, op->out.channels)
        rg_pixel(memory, &op->out, pixel)[c] = *flattened(op, memory, pixel, c);
}

/* Each kind, with its forward pass and its backward pass in backward.h. */
#define RG_BASIC_OPS(X)                                                                            \
    X(CONV, conv_forward, conv_backward)                                                           \
    X(NORM, norm_forward, norm_backward)                                                           \
    X(MULTIPLY, multiply_forward, multiply_backward)                                               \
    X(GATE, gate_forward, gate_backward)                                                           \
    X(DEPTHWISE_GATE, depthwise_gate_forward, depthwise_gate_backward)                             \
    X(POOL, pool_forward, pool_backward)                                                           \
    X(LOOK_UP, look_up_forward, look_up_backward)                                                  \
    X(FLATTEN, flatten_forward, flatten_backward)
