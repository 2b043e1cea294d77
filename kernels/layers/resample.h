/* The operations that move pixels about: which inputs make an output, and with what weights. */
#pragma once

#include "../scene/view.h"
#include "vector.h"

constexpr int BLUR_RADIUS = 10;
constexpr int BOX_STRETCH = 64; /* outputs in a stretch, along which one team slides its window */

#define BLUR_SIGMA 12.0f
#define BLUR_TOTAL 18.6061176f /* of its weights */

typedef struct {
    int index;
    float weight;
} Tap;

RG_INLINE int tap_count(RgResampler resampler, int from, int to)
{
    return resampler == RG_BILINEAR       ? 2
           : resampler == RG_BICUBIC_HALF ? 4
           : resampler == RG_GAUSSIAN     ? 2 * BLUR_RADIUS + 1
           : resampler == RG_BOX          ? from - to + 1
                                          : 1;
}

/* The edge is not repeated. */
RG_INLINE int reflect(int index, int length)
{
    return index < 0 ? -index : index < length ? index : 2 * (length - 1) - index;
}

/* Tap `k` of output `o`, along an axis that goes from `from` pixels to `to`. */
RG_INLINE Tap resampler_tap(RgResampler resampler, int from, int to, int o, int k)
{
    Tap tap = {o, 1};

    if (resampler == RG_KEEP) {
        tap.weight = (float)(o < from);
    } else if (resampler == RG_REFLECT) {
        tap.index = reflect(o - 1, from);
    } else if (resampler == RG_REPEAT || resampler == RG_REPEAT_LATE) {
        const int doubled = o - (resampler == RG_REPEAT_LATE ? to % 2 : 0);
        tap.index = doubled / 2;
        tap.weight = (float)(doubled >= 0 && doubled < 2 * from);
    } else if (resampler == RG_BILINEAR) {
        const int place = rg_clamp_int((2 * o + 1) * from - to, 0, INT32_MAX); /* times 2 to */
        const float share = (float)(place % (2 * to)) / (float)(2 * to);
        tap.index = place / (2 * to) + k;
        tap.weight = k ? share : 1 - share;
    } else if (resampler == RG_BICUBIC_HALF) {
        tap.index = 2 * o - 1 + k;
        tap.weight = k % 3 ? 19.0f / 32 : -3.0f / 32;
    } else if (resampler == RG_GAUSSIAN) {
        const float distance = (float)(k - BLUR_RADIUS) / BLUR_SIGMA;
        tap.index = reflect(o + k - BLUR_RADIUS, from);
        tap.weight = expf(-distance * distance / 2) / BLUR_TOTAL;
    } else {
        tap.index = o + k;
        tap.weight = 1 / (float)(from - to + 1);
    }
    tap.index = rg_clamp_int(tap.index, 0, from - 1);
    return tap;
}

RG_INLINE int taps_down(const RgOp *op)
{
    return tap_count(op->down, op->in[0].height, op->out.height);
}

RG_INLINE int taps_across(const RgOp *op)
{
    return tap_count(op->across, op->in[0].width, op->out.width);
}

/* Its index is the number of an input pixel. */
RG_INLINE Tap resample_tap(const RgOp *op, RgSpot spot, int row, int column)
{
    const RgTensor *in = &op->in[0];
    const Tap down = resampler_tap(op->down, in->height, op->out.height, spot.y, row);
    const Tap across = resampler_tap(op->across, in->width, op->out.width, spot.x, column);
    const Tap tap = {rg_pixel_number(in, spot.sample, down.index, across.index),
                     down.weight * across.weight};
    return tap;
}

/* Where channel `c` of the two joined inputs lies. */
RG_INLINE RgValue *joined_at(const RgOp *op, const RgMemory *memory, int pixel, int c)
{
    return c < op->in[0].channels ? rg_pixel(memory, &op->in[0], pixel) + c
                                  : rg_pixel(memory, &op->in[1], pixel) + c - op->in[0].channels;
}

RG_INLINE void resample_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);
    const int rows = taps_down(op), columns = taps_across(op);

    VECTORS_FOR (c, op->out.channels) {
        RgVector sum = vector_zero();
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                const Tap tap = resample_tap(op, spot, row, column);
                sum += vector_load(joined_at(op, memory, tap.index, c)) * tap.weight;
            }
        }
        vector_put(memory, &op->out, pixel, c, sum);
    }
}

/* RG_OP_BOX slides its window along stretches, which are numbered as if each were a pixel. */
RG_INLINE RgTensor box_stretches(const RgOp *op)
{
    RgTensor stretches = op->out;

    if (op->down == RG_BOX)
        stretches.height = (stretches.height + BOX_STRETCH - 1) / BOX_STRETCH;
    else
        stretches.width = (stretches.width + BOX_STRETCH - 1) / BOX_STRETCH;
    return stretches;
}

RG_INLINE void box_forward(const RgOp *op, const RgMemory *memory, int stretch)
{
    const RgTensor stretches = box_stretches(op);
    const RgSpot spot = rg_spot(&stretches, stretch);
    const bool down = op->down == RG_BOX;
    const int y = spot.y * (down ? BOX_STRETCH : 1), x = spot.x * (down ? 1 : BOX_STRETCH);
    const int count = rg_min_int(BOX_STRETCH, down ? op->out.height - y : op->out.width - x);
    const int window = down ? taps_down(op) : taps_across(op);
    const ptrdiff_t step = (ptrdiff_t)(down ? op->out.width : 1) * op->out.channels;
    const float share = 1 / (float)window;

    VECTORS_FOR (c, op->out.channels) {
        const RgValue *__restrict__ in =
            rg_pixel(memory, &op->in[0], rg_pixel_number(&op->in[0], spot.sample, y, x)) + c;
        RgValue *__restrict__ out =
            rg_pixel(memory, &op->out, rg_pixel_number(&op->out, spot.sample, y, x)) + c;
        RgVector sum = vector_zero();

        RG_UNROLL_SOME
        for (int i = 0; i < window - 1; i++)
            sum += vector_load(in + i * step);
        RG_UNROLL_SOME
        for (int i = 0; i < count; i++) {
            sum += vector_load(in + (i + window - 1) * step);
            vector_store(out + i * step, sum * share);
            sum -= vector_load(in + i * step);
        }
    }
}

/* The pixel of in[0] that RG_OP_MIX takes. */
RG_INLINE int turned_pixel(const RgOp *op, int pixel)
{
    if (!op->orientation)
        return pixel;

    const RgSpot spot = rg_spot(&op->out, pixel);
    const int x = op->orientation & RG_MIRROR_X ? op->out.width - 1 - spot.x : spot.x;
    const int y = op->orientation & RG_MIRROR_Y ? op->out.height - 1 - spot.y : spot.y;
    return op->orientation & RG_TRANSPOSE ? rg_pixel_number(&op->in[0], spot.sample, x, y)
                                          : rg_pixel_number(&op->in[0], spot.sample, y, x);
}

/* The channels of in[0] that RG_OP_MIX or RG_OP_SHUFFLE takes. */
RG_INLINE RgValue *moved_from(const RgOp *op, const RgMemory *memory, int pixel)
{
    if (op->kind == RG_OP_MIX)
        return rg_pixel(memory, &op->in[0], turned_pixel(op, pixel));

    const RgSpot spot = rg_spot(&op->out, pixel);
    const ptrdiff_t quarter = spot.y % 2 * 2 + spot.x % 2;
    return rg_pixel(memory, &op->in[0],
                    rg_pixel_number(&op->in[0], spot.sample, spot.y / 2, spot.x / 2)) +
           quarter * op->out.channels;
}
