/* The denoiser's half in time. Each block's details are a running mean of its frames so far:
 *
 *   history += weight (details - history)
 *
 * While the block stands still the weights run 1, 1/2, 1/3 and on, as a Kalman filter's do, and so
 * each is also the part of the noise's variance that is left. As the change over 3x3 blocks
 * outgrows what noise would make, the weight goes back to 1. */
#pragma once

#include "noise.h"

#define LEAST_WEIGHT 0.1f
/* The change, over what noise alone would make, from which a block may be moving; and how much more
 * makes that certain. */
#define MOTION_FROM 1.2f
#define MOTION_SPAN 1.5f
#define LUMA_LEAD 0.8f /* chroma's least weight, over luma's: motion shows best in luma */

enum {
    CHANGE_TAPS = 8,   /* the sum of the weights in change_around() */
    USUAL_CHANGE = 48, /* what noise alone comes to, once scaled */
};

RG_INLINE vs change_around(const int16_t *const rows[3], int block)
{
    const vs sides = vs_add_saturated(
        vs_add_saturated(vs_load(rows[0] + block), vs_load(rows[2] + block)),
        vs_add_saturated(vs_load(rows[1] + block - 1), vs_load(rows[1] + block + 1)));
    const vs corners = vs_add_saturated(
        vs_add_saturated(vs_load(rows[0] + block - 1), vs_load(rows[0] + block + 1)),
        vs_add_saturated(vs_load(rows[2] + block - 1), vs_load(rows[2] + block + 1)));
    const vs centre = vs_load(rows[1] + block);

    return vs_add_saturated(vs_add_saturated(centre, centre),
                            vs_add_saturated(sides, corners >> 1));
}

/* `change` is scaled so that noise against a clean history makes USUAL_CHANGE. */
RG_INLINE vs next_weight(vs weight, vs change)
{
    /* w / (1 + w), within a hundredth. */
    const vs still = weight - vs_scale(vs_scale(weight, weight),
                                       fraction(0.85f) - vs_scale(weight, fraction(0.35f)));
    /* The history's own noise adds to the change: by sqrt(1 + w). */
    const vs usual = vs_splat((int)(MOTION_FROM * USUAL_CHANGE)) +
                     vs_scale(weight, vs_splat((int)(0.3f * MOTION_FROM * USUAL_CHANGE)));
    const int span = (int)(MOTION_SPAN * USUAL_CHANGE);
    const vs motion =
        vs_min(vs_max(change - usual, vs_splat(0)), vs_splat(span)) * vs_splat(INT16_MAX / span);

    return still + vs_scale(fraction(1) - still, motion);
}

RG_INLINE void blend_row(const RgDenoise *denoise, int index, int c, bool chroma, bool has_history,
                         const int16_t scales[RG_SEGMENTS], int block_row)
{
    const RgLevel *level = &denoise->level[index];
    const BlockRow row = block_row_at(level, c, block_row);
    const int16_t *const changes[3] = {block_row_of(level, c, block_row - 1, RG_CHANGE),
                                       row_of(&row, RG_CHANGE),
                                       block_row_of(level, c, block_row + 1, RG_CHANGE)};
    const int16_t *brightness = picture_row(level + 1, 0, block_row),
                  *luma_weights = block_row_of(level, 0, block_row, RG_WEIGHT);
    const int blocks = level[1].width, black = denoise->black;

    TEAM_FOR (vector, (blocks + SHORT_LANES - 1) / SHORT_LANES) {
        const int block = vector * SHORT_LANES;
        vs detail[RG_BANDS], weight = fraction(1);

        prefetch_pixels(row.pixels[0] + 2 * (ptrdiff_t)block, row.pixel_stride);
        prefetch_blocks(row.blocks + block, row.stride, 2, RG_BLOCK_ROWS);
        split_blocks(&row, block, detail);
        if (has_history) {
            const vs scale = vs_look_up(scales, tone_of(vs_load(brightness + block), black));

            weight = next_weight(vs_load(row_of(&row, RG_WEIGHT) + block),
                                 vs_scale(change_around(changes, block), scale));
            weight = vs_max(weight, fraction(LEAST_WEIGHT));
            if (chroma)
                weight =
                    vs_max(weight, vs_scale(vs_load(luma_weights + block), fraction(LUMA_LEAD)));
            UNROLLED_FOR (band, RG_BANDS) {
                const vs history = vs_load(row_of(&row, band) + block);
                detail[band] = history + vs_scale(detail[band] - history, weight);
            }
        }
        UNROLLED_FOR (band, RG_BANDS)
            row_store(row_of(&row, band), blocks, block, detail[band]);
        vs_store(row_of(&row, RG_WEIGHT) + block, weight);
    }
}

RG_INLINE void blend_rows(const RgDenoise *denoise, int index, int first, int end)
{
    TEAM_SHARED int16_t scales[3][RG_SEGMENTS];
    const int components = rg_level_components(denoise, index);

    TEAM_FOR (i, components * RG_SEGMENTS) {
        const int c = i / RG_SEGMENTS, tone = i % RG_SEGMENTS;
        const float bands = 2 + sqrtf(denoise->measures->noise[index][c].diagonal);
        const float usual = CHANGE_TAPS * bands * MEAN_ABSOLUTE * noise_at(denoise, index, c, tone);

        scales[c][tone] = (int16_t)(INT16_MAX * rg_min(USUAL_CHANGE / usual, 1));
    }
    team_sync();
    for (int block_row = first; block_row < end; block_row++) {
        for (int c = 0; c < components; c++) {
            /* With these as constants, the loops have no branches. */
            if (denoise->age == 0)
                blend_row(denoise, index, c, false, false, scales[c], block_row);
            else if (c == 0)
                blend_row(denoise, index, c, false, true, scales[c], block_row);
            else
                blend_row(denoise, index, c, true, true, scales[c], block_row);
        }
    }
}
