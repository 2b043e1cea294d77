/* The denoiser's half in time. Each block's details are a running mean of its frames so far:
 *
 *   history += weight (details - history)
 *
 * While the block stands still the weights run 1, 1/2, 1/3 and on, as a Kalman filter's do, and so
 * each is also the part of the noise's variance that is left. As the change over 2x3 blocks
 * outgrows what noise would make, the weight goes back to 1. */
#pragma once

#include "noise.h"

#define LEAST_WEIGHT 0.07f
/* The change, over what noise alone would make, from which a block may be moving; and how much more
 * makes that certain. */
#define MOTION_FROM 1.08f
#define MOTION_SPAN 1.4f
#define LUMA_LEAD 0.85f /* chroma's least weight, over luma's: motion shows best in luma */

constexpr int CHANGE_TAPS = 8; /* the blocks that change_around() adds up, in effect */
/* what noise alone comes to, once scaled; even weak noise is larger */
constexpr int USUAL_CHANGE = 24;

RG_INLINE vs change_around(const int16_t *at)
{
    const vs centre = vs_load(at);

    return vs_add_saturated(vs_add_saturated(centre, centre),
                            vs_add_saturated(vs_load(at - 1), vs_load(at + 1)));
}

/* `change` is scaled so that noise against a clean history makes USUAL_CHANGE. `news` is 1, or 0
 * for a repeated frame, of which only what has moved counts. */
RG_INLINE vs next_weight(vs weight, vs change, vs news)
{
    /* w / (1 + w), within a hundredth. */
    const vs next = weight - vs_scale(vs_scale(weight, weight),
                                      fraction(0.85f) - vs_scale(weight, fraction(0.35f)));
    const vs still = vs_min(vs_max(next, fraction(LEAST_WEIGHT)), news);
    /* The history's own noise adds to the change: by sqrt(1 + w). */
    const vs usual = vs_splat((int)(MOTION_FROM * USUAL_CHANGE + 0.5f)) +
                     vs_scale(weight, vs_splat((int)(0.3f * MOTION_FROM * USUAL_CHANGE)));
    const int span = (int)(MOTION_SPAN * USUAL_CHANGE);
    const vs motion =
        vs_min(vs_max(change - usual, vs_splat(0)), vs_splat(span)) * vs_splat(INT16_MAX / span);

    return still + vs_scale(fraction(1) - still, motion);
}

/* Two rows of blocks of one component. At an odd height the last row is both. */
typedef struct {
    BlockRow row[2];
    int16_t *means[2];
    const int16_t *brightness, *luma_weights;
    int blocks;
} RowPair;

RG_INLINE RowPair row_pair(const RgLevel *level, int c, int block_row)
{
    const int second = rg_min_int(block_row + 1, level[1].height - 1);
    const RowPair pair = {{block_row_at(level, c, block_row), block_row_at(level, c, second)},
                          {picture_row(level + 1, c, block_row), picture_row(level + 1, c, second)},
                          picture_row(level + 1, 0, block_row),
                          block_row_of(level, 0, block_row, RG_WEIGHT),
                          level[1].width};
    return pair;
}

/* Makes the means, and with no history makes the details that. */
RG_INLINE void split_pair(const RowPair *pair, bool has_history)
{
    int16_t *changes = row_of(pair->row, RG_CHANGE);
    const int blocks = pair->blocks;

    TEAM_FOR (vector, (blocks + SHORT_LANES - 1) / SHORT_LANES) {
        const int block = vector * SHORT_LANES;
        vs change = vs_splat(0);

        UNROLLED_FOR (i, 2) {
            const BlockRow *row = &pair->row[i];
            vs detail[RG_BANDS];

            row_store(pair->means[i], blocks, block, split_blocks(row, block, detail));
            UNROLLED_FOR (band, RG_BANDS) {
                if (has_history)
                    change = vs_add_saturated(
                        change, vs_abs(detail[band] - vs_load(row_of(row, band) + block)));
                else
                    row_store(row_of(row, band), blocks, block, detail[band]);
            }
        }
        row_store(changes, blocks, block, change);
        if (!has_history)
            vs_store(row_of(pair->row, RG_WEIGHT) + block, fraction(1));
    }
    team_sync();
}

RG_INLINE void blend_pair(const RowPair *pair, bool chroma, const int16_t scales[RG_SEGMENTS],
                          const RgDenoise *denoise)
{
    const vs news = fraction(denoise->repeats ? 0 : 1), lead = vs_min(fraction(LUMA_LEAD), news);
    const int black = denoise->black;
    const int16_t *changes = row_of(pair->row, RG_CHANGE);
    int16_t *weights = row_of(pair->row, RG_WEIGHT);

    TEAM_FOR (vector, (pair->blocks + SHORT_LANES - 1) / SHORT_LANES) {
        const int block = vector * SHORT_LANES;
        const vs scale = vs_look_up(scales, tone_of(vs_load(pair->brightness + block), black));
        const vs last = vs_load(weights + block);
        const vs own = next_weight(last, vs_scale(change_around(changes + block), scale), news);
        const vs weight =
            chroma ? vs_max(own, vs_scale(vs_load(pair->luma_weights + block), lead)) : own;
        vs detail[2][RG_BANDS];

        vs_store(weights + block, vs_max(weight, last - news));
        UNROLLED_FOR (i, 2) {
            const BlockRow *row = &pair->row[i];

            prefetch_pixels(row->pixels[0] + 2 * (ptrdiff_t)block, row->pixel_stride, 2);
            prefetch_blocks(row->blocks + block, row->stride, 2, i ? RG_BANDS : RG_BLOCK_ROWS);
            split_blocks(row, block, detail[i]);
            UNROLLED_FOR (band, RG_BANDS) {
                const vs history = vs_load(row_of(row, band) + block);
                detail[i][band] = history + vs_scale(detail[i][band] - history, weight);
            }
        }
        UNROLLED_FOR (i, 2 * RG_BANDS)
            row_store(row_of(&pair->row[i / RG_BANDS], i % RG_BANDS), pair->blocks, block,
                      detail[i / RG_BANDS][i % RG_BANDS]);
    }
}

/* In a fade the history's details fade along, or they would linger on a picture that has gone. */
RG_INLINE void fade_pair(const RowPair *pair, float fade)
{
    const int rows = pair->row[0].blocks == pair->row[1].blocks ? 1 : 2;
    const vs share = fraction(rg_clamp(fade, -0.99f, 1)), most = vs_splat(RG_SAMPLE_MOST / 2);

    for (int i = 0; i < rows * RG_BANDS; i++) {
        int16_t *band = row_of(&pair->row[i / RG_BANDS], i % RG_BANDS);

        TEAM_FOR (vector, (pair->blocks + SHORT_LANES - 1) / SHORT_LANES) {
            int16_t *at = band + vector * (ptrdiff_t)SHORT_LANES;
            vs_store(at, vs_min(vs_max(vs_load(at) + vs_scale(vs_load(at), share), -most), most));
        }
    }
}

/* For each component and tone, the fraction that takes noise's own change to USUAL_CHANGE. */
typedef struct {
    int16_t of[3][RG_SEGMENTS];
} ChangeScales;

/* They go by the last frame's measures. */
RG_INLINE void change_scales_set(ChangeScales *scales, const RgDenoise *denoise, int index)
{
    TEAM_FOR (i, denoise->age ? rg_level_components(denoise, index) * RG_SEGMENTS : 0) {
        const int c = i / RG_SEGMENTS, tone = i % RG_SEGMENTS;
        const float bands = 2 + sqrtf(denoise->measures->noise[index][c].diagonal);
        const float usual = CHANGE_TAPS * bands * MEAN_ABSOLUTE * noise_at(denoise, index, c, tone);

        scales->of[c][tone] = (int16_t)(INT16_MAX * rg_min(USUAL_CHANGE / usual, 1));
    }
    team_sync();
}

/* Splits an even row of blocks and the next. */
RG_INLINE void split_rows(const RgDenoise *denoise, int index, const ChangeScales *scales,
                          int block_row)
{
    for (int c = 0; c < rg_level_components(denoise, index); c++) {
        const RowPair pair = row_pair(&denoise->level[index], c, block_row);

        /* With constants for the flags, the loops have no branches. */
        if (denoise->age == 0) {
            split_pair(&pair, false);
            continue;
        }
        if (denoise->fade != 0)
            fade_pair(&pair, denoise->fade);
        split_pair(&pair, true);
        if (c == 0)
            blend_pair(&pair, false, scales->of[c], denoise);
        else
            blend_pair(&pair, true, scales->of[c], denoise);
    }
}
