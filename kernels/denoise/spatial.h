/* The denoiser's half in space. The clean means around a block predict its details, and the history
 * is moved towards that by a soft threshold. In a flat place that is a few times the noise that the
 * history has left. It falls to nothing as the block and its four neighbours show more than noise.
 */
#pragma once

#include "noise.h"

/* The threshold in deviations of that noise, less so many times the mean distance from the
 * prediction. */
#define LUMA_THRESHOLD 3.1f
#define CHROMA_THRESHOLD 3.6f
#define LUMA_RELIEF 0.9f
#define CHROMA_RELIEF 1.15f
/* For chroma, by luma's relief, as colour mostly changes where brightness does. */
#define EDGE_RELIEF 0.1f
/* Of what lies under it. A little grain hides the blocks, and keeps skin from looking waxy. */
#define LUMA_TAKEN 0.72f
#define CHROMA_TAKEN 0.85f

constexpr int TAPS = 5;

/* Of one component at one level, in a flat place. */
typedef struct {
    int16_t by_tone[RG_SEGMENTS]; /* for a frame with no history */
    int16_t frozen;               /* the least, however long that is */
    int16_t diagonal;             /* that band's, as a fraction of the others' */
} Thresholds;

/* The sum of one band's distances from `predicted`, over the four neighbours. */
RG_INLINE vs distance_around(const int16_t *const rows[3], ptrdiff_t at, vs predicted)
{
    return vs_add_saturated(vs_abs(vs_load(rows[0] + at) - predicted) +
                                vs_abs(vs_load(rows[2] + at) - predicted),
                            vs_abs(vs_load(rows[1] + at - 1) - predicted) +
                                vs_abs(vs_load(rows[1] + at + 1) - predicted));
}

RG_INLINE vs as_sample(vs value)
{
    return vs_min(vs_max(value, vs_splat(0)), vs_splat(RG_SAMPLE_MOST));
}

/* About the square root of a weight; lower at the least one, whose mean is longer than it says. */
RG_INLINE vs deviation_left(vs weight)
{
    const vs gap = fraction(1) - weight;

    return fraction(1) - vs_scale(gap, fraction(0.17f) + vs_scale(gap, fraction(0.62f)));
}

RG_INLINE void merge_row(const RgDenoise *denoise, int index, int c, bool chroma,
                         const Thresholds *thresholds, int block_row)
{
    const RgLevel *level = &denoise->level[index], *next = level + 1;
    const int16_t *const history[3] = {block_row_of(level, c, block_row - 1, 0),
                                       block_row_of(level, c, block_row, 0),
                                       block_row_of(level, c, block_row + 1, 0)};
    const int16_t *const means[3] = {picture_row(next, c, block_row - 1),
                                     picture_row(next, c, block_row),
                                     picture_row(next, c, block_row + 1)};
    const int16_t *brightness = picture_row(next, 0, block_row),
                  *weights = block_row_of(level, c, block_row & ~1, RG_WEIGHT);
    int16_t *top = picture_row(level, c, 2 * block_row), *bottom = top + level->stride;
    int16_t *luma_edges = block_row_of(level, 0, block_row, RG_CHANGE); /* which has served */
    const int blocks = next->width, width = level->width, black = denoise->black;
    const ptrdiff_t stride = next->stride, pixel_stride = level->stride;
    const vs frozen = vs_splat(thresholds->frozen), diagonal = vs_splat(thresholds->diagonal);
    const vs per_tap = fraction((chroma ? CHROMA_RELIEF : LUMA_RELIEF) / TAPS);

    TEAM_FOR (vector, (blocks + SHORT_LANES - 1) / SHORT_LANES) {
        const int block = vector * SHORT_LANES;
        const vs mean = vs_load(means[1] + block);
        const vs fresh =
            vs_look_up(thresholds->by_tone, tone_of(vs_load(brightness + block), black));
        vs flat = vs_max(vs_scale(fresh, deviation_left(vs_load(weights + block))), frozen);
        /* The details of a plane through the neighbouring means. */
        const vs predicted[RG_BANDS] = {
            vs_scale(vs_load(means[0] + block) - vs_load(means[2] + block), fraction(0.125f)),
            vs_scale(vs_load(means[1] + block - 1) - vs_load(means[1] + block + 1),
                     fraction(0.125f)),
            vs_splat(0)};
        vs rest[RG_BANDS], relief[RG_BANDS], detail[RG_BANDS];

        prefetch_pixels(top + 2 * (ptrdiff_t)block, pixel_stride, 1);
        prefetch_blocks(history[1] + block, stride, 2, RG_BANDS);
        vs_prefetch(weights + stride * 2 * RG_BLOCK_ROWS + block);
        UNROLLED_FOR (band, RG_BANDS) {
            rest[band] = vs_load(history[1] + band * stride + block) - predicted[band];
        }
        UNROLLED_FOR (band, RG_DIAGONAL)
            relief[band] = vs_scale(
                vs_add_saturated(vs_abs(rest[band]),
                                 distance_around(history, band * stride + block, predicted[band])),
                per_tap);
        /* Little of a picture lies in this band alone. */
        relief[RG_DIAGONAL] =
            vs_scale(vs_min(relief[RG_VERTICAL], relief[RG_HORIZONTAL]), fraction(0.7f)) +
            vs_scale(vs_abs(rest[RG_DIAGONAL]), fraction(0.3f));
        if (chroma)
            flat = vs_max(flat - vs_scale(vs_load(luma_edges + block), fraction(EDGE_RELIEF)),
                          flat >> 1);
        else if (index > 0)
            vs_store(luma_edges + block,
                     vs_max(vs_max(relief[RG_VERTICAL], relief[RG_HORIZONTAL]) - (flat >> 1),
                            vs_splat(0)));
        UNROLLED_FOR (band, RG_BANDS) {
            const vs threshold =
                vs_max((band == RG_DIAGONAL ? vs_scale(flat, diagonal) : flat) - relief[band],
                       vs_splat(0));
            const vs noise = vs_min(vs_max(rest[band], -threshold), threshold);

            detail[band] = predicted[band] + rest[band] -
                           vs_scale(noise, fraction(chroma ? CHROMA_TAKEN : LUMA_TAKEN));
        }
        UNROLLED_FOR (i, 2) {
            const vs middle = i ? mean - detail[RG_VERTICAL] : mean + detail[RG_VERTICAL];
            const vs step = i ? detail[RG_HORIZONTAL] - detail[RG_DIAGONAL]
                              : detail[RG_HORIZONTAL] + detail[RG_DIAGONAL];
            int16_t *row = i ? bottom : top;

            vs_store_pairs(row + 2 * (ptrdiff_t)block, as_sample(middle + step),
                           as_sample(middle - step));
            extend_row(row, width, 2 * block, 2 * SHORT_LANES);
        }
    }
}

/* The changes have served, and level 0's row of them now tells the render how much noise is to go.
 */
RG_INLINE void share_row(const RgDenoise *denoise, int block_row)
{
    TEAM_SHARED RgPolyline line;
    const RgLevel *blocks = &denoise->level[1];
    const RgPlace place =
        rg_place(((float)block_row + RG_SHARE_ROWS / 2.0f) / (float)blocks->height);
    const float *above = &denoise->measures->share[place.knot * (ptrdiff_t)RG_KNOTS],
                *below = above + RG_KNOTS;
    int16_t *shares = block_row_of(denoise->level, 0, block_row, RG_CHANGE);
    const int width = blocks->width;
    const float step = 1 / (float)width;

    TEAM_FOR (i, RG_SEGMENTS)
        polyline_set(&line, i, rg_lerp(above[i], below[i], place.share),
                     rg_lerp(above[i + 1], below[i + 1], place.share));
    team_sync();
    TEAM_FOR (vector, (width + LANES - 1) / LANES) {
        const int block = vector * LANES;
        const vf x = vf_unit((vf_count() + (float)block + 0.5f) * step);
        vu_store((uint8_t *)&shares[block], 2,
                 vf_round(vf_unit(vf_polyline(&line, vf_segment(x), x)) * INT16_MAX));
    }
    team_sync();
}

RG_INLINE void merge_rows(const RgDenoise *denoise, int index, int first, int end)
{
    TEAM_SHARED Thresholds thresholds[3];
    const int components = rg_level_components(denoise, index);

    for (int c = 0; c < components; c++) {
        const float deviations = c ? CHROMA_THRESHOLD : LUMA_THRESHOLD;

        TEAM_FOR (tone, RG_SEGMENTS)
            thresholds[c].by_tone[tone] = (int16_t)(deviations * noise_at(denoise, index, c, tone));
        if (team_leads()) {
            thresholds[c].frozen =
                (int16_t)(deviations * sqrtf(frozen_variance(denoise, index, c)));
            thresholds[c].diagonal =
                (int16_t)(INT16_MAX *
                          rg_min(sqrtf(denoise->measures->noise[index][c].diagonal), 1));
        }
    }
    team_sync();
    for (int block_row = first; block_row < end; block_row++) {
        for (int c = 0; c < components; c++) {
            if (c == 0) /* a constant flag keeps branches out of the loop */
                merge_row(denoise, index, c, false, &thresholds[c], block_row);
            else
                merge_row(denoise, index, c, true, &thresholds[c], block_row);
        }
        if (index == 0 && block_row % RG_SHARE_ROWS == 0)
            share_row(denoise, block_row);
    }
}
