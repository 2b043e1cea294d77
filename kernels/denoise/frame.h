/* Between a frame and the denoiser's planes, which are alike for every layout: luma for each pixel,
 * and chroma for each block. RGB is taken as YCoCg. */
#pragma once

#include "../pixel/block.h"
#include "noise.h"

/* Where a block has chroma for more than one pixel, their differences from its mean lose up to this
 * many times the deviation of level 1's details: about 1.5 of their own. */
#define FINE_CHROMA_NOISE 4.0f
constexpr int DARK_TONE = 6; /* whose noise stands for the frame's in that */

typedef struct {
    Samples pixels;
    vf mean[3]; /* of the chroma, from 1 on */
} Opponents;

/* In code values. */
RG_INLINE Opponents opponents_of(const RgLayout *layout, const Samples *samples)
{
    const float middle = (float)((1 << layout->depth) - 1) / 2;
    Opponents self;

    UNROLLED_FOR (pixel, 4) {
        const vf *in = samples->of[pixel];
        vf *out = self.pixels.of[pixel];

        UNROLLED_FOR (c, rg_components(layout))
            out[c] = in[c];
        if (layout->model == RG_RGB) {
            const vf magenta = (in[0] + in[2]) * 0.25f;
            out[0] = in[1] * 0.5f + magenta;
            out[1] = (in[0] - in[2]) * 0.5f + middle;
            out[2] = in[1] * 0.5f - magenta + middle;
        }
    }
    UNROLLED_FOR (i, rg_components(layout) - 1) {
        const Samples *own = &self.pixels;
        const int c = 1 + i, sharing = rg_chroma_sharing(layout);

        self.mean[c] =
            sharing == 4 ? own->of[0][c]
            : sharing == 2
                ? (own->of[0][c] + own->of[2][c]) * 0.5f
                : (own->of[0][c] + own->of[1][c] + own->of[2][c] + own->of[3][c]) * 0.25f;
    }
    return self;
}

RG_INLINE vu sample_from(const RgLayout *layout, vf code)
{
    const vf sample = code * rg_sample_step(layout);

    return vf_round(layout->depth > RG_SAMPLE_BITS ? vf_min(sample, vf_splat(RG_SAMPLE_MOST))
                                                   : sample);
}

/* Copies a row of blocks to level 0's luma and level 1's chroma. */
RG_INLINE void import_row(const RgLayout *layout, const RgFrame *frame, const RgDenoise *denoise,
                          int block_row)
{
    const BlockRows in = block_rows(layout, &frame->planes, block_row, frame->height);
    const RgLevel *level = denoise->level;
    int16_t *top = picture_row(level, 0, 2 * block_row), *luma[2] = {top, top + level->stride},
            *chroma[2];
    const int width = frame->width, count = level[1].width;
    SparePlane spare[3];

    UNROLLED_FOR (i, rg_components(layout) - 1)
        chroma[i] = picture_row(level + 1, 1 + i, block_row);
    TEAM_FOR (vector, (count + LANES - 1) / LANES) {
        const int block = vector * LANES;
        Blocks blocks;

        blocks_read(layout, &blocks, &in, block, width - 2 * block, spare);
        const Samples samples = samples_get(layout, &blocks);
        const Opponents own = opponents_of(layout, &samples);
        UNROLLED_FOR (row, 2)
            vu_store((uint8_t *)(luma[row] + 2 * (ptrdiff_t)block), 4,
                     sample_from(layout, own.pixels.of[2 * (ptrdiff_t)row][0]) |
                         sample_from(layout, own.pixels.of[2 * row + 1][0]) << 16);
        UNROLLED_FOR (i, rg_components(layout) - 1) {
            vu_store((uint8_t *)(chroma[i] + block), 2, sample_from(layout, own.mean[1 + i]));
            extend_row(chroma[i], count, block, LANES);
        }
    }
}

/* What the passes have left for one row of blocks. */
typedef struct {
    const int16_t *luma[2], *chroma[2], *shares;
    float black, fine_noise[2]; /* in code values */
} CleanRows;

RG_INLINE CleanRows clean_rows(const RgDenoise *denoise, int block_row)
{
    const RgLevel *pixels = denoise->level, *blocks = pixels + 1;
    CleanRows rows = {
        {picture_row(pixels, 0, 2 * block_row), picture_row(pixels, 0, 2 * block_row + 1)},
        {pixels->picture[0], pixels->picture[0]}, /* which grey never reads */
        block_row_of(pixels, 0, block_row - block_row % RG_SHARE_ROWS, RG_CHANGE),
        (float)denoise->black / denoise->step};

    for (int i = 0; i < denoise->components - 1; i++) {
        rows.chroma[i] = picture_row(blocks, 1 + i, block_row);
        rows.fine_noise[i] =
            FINE_CHROMA_NOISE * noise_at(denoise, 1, 1 + i, DARK_TONE) / denoise->step;
    }
    return rows;
}

RG_INLINE vf samples_load(const int16_t *from)
{
    return vf_from(vu_load((const uint8_t *)from, 2));
}

/* NOLINTBEGIN(clang-analyzer-core.*): this deep in the render it has lost track of the layout */
/* Moves the samples towards the clean ones, times `weight`. They keep their fractions, so the
 * grade does not magnify a second rounding. */
RG_INLINE void denoise_samples(const RgLayout *layout, const CleanRows *rows, int block, vf weight,
                               Samples *samples)
{
    const Opponents noisy = opponents_of(layout, samples);
    const Samples *in = &noisy.pixels;
    const vf full = samples_load(rows->shares + block) * weight * (1.0f / INT16_MAX);
    const float scale = 1 / rg_sample_step(layout);
    vf shift[2], row_share[2], column_share[2];

    /* Black bars stay black, however dark the picture beside them is. They may end within a block.
     */
    UNROLLED_FOR (i, 2) {
        row_share[i] =
            vf_min(vf_max(in->of[i ? 2 : 0][0], in->of[i ? 3 : 1][0]) - rows->black, full);
        column_share[i] = vf_max(in->of[i][0], in->of[2 + i][0]) - rows->black;
    }
    const vf block_share = vf_max(vf_max(row_share[0], row_share[1]), vf_splat(0));
    UNROLLED_FOR (i, rg_components(layout) - 1)
        shift[i] = samples_load(rows->chroma[i] + block) * scale - noisy.mean[1 + i];
    UNROLLED_FOR (pixel, 4) {
        const vf *own = in->of[pixel];
        const vu pair = vu_load((const uint8_t *)(rows->luma[pixel / 2] + 2 * (ptrdiff_t)block), 4);
        vf change[3] = {vf_from(pixel % 2 ? pair >> 16 : pair & 0xffff) * scale - own[0]};

        UNROLLED_FOR (i, rg_components(layout) - 1) {
            const vf most = vf_splat(rows->fine_noise[i]);
            change[1 + i] = shift[i];
            if (rg_chroma_sharing(layout) < 4)
                change[1 + i] -= vf_min(vf_max(own[1 + i] - noisy.mean[1 + i], -most), most);
        }
        const vf rgb[3] = {change[0] + change[1] - change[2], change[0] + change[2],
                           change[0] - change[1] - change[2]};
        const vf share = vf_max(vf_min(row_share[pixel / 2], column_share[pixel % 2]), vf_splat(0));
        UNROLLED_FOR (c, rg_components(layout))
            samples->of[pixel][c] +=
                layout->model == RG_RGB ? share * rgb[c] : (c ? block_share : share) * change[c];
    }
}
/* NOLINTEND(clang-analyzer-core.*) */
