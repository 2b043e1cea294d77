/* The denoiser's planes, and the Haar transform from one level to the next. */
#pragma once

#include "job.h"

/* A number from -1 to 1, for vs_scale(). */
RG_INLINE vs fraction(float value)
{
    return vs_splat(rg_min_int((int)(value * (1 << 15)), INT16_MAX));
}

RG_INLINE int16_t *picture_row(const RgLevel *level, int c, int y)
{
    return level->picture[c] + (ptrdiff_t)rg_clamp_int(y, 0, level->height - 1) * level->stride;
}

/* One of the RG_BLOCK_ROWS that a row of blocks has. The next level has a sample for each block. */
RG_INLINE int16_t *block_row_of(const RgLevel *level, int c, int block_row, int kind)
{
    const int y = rg_clamp_int(block_row, 0, level[1].height - 1);

    return level->blocks[c] + ((ptrdiff_t)y * RG_BLOCK_ROWS + kind) * level[1].stride;
}

/* Once `count` samples are stored at `x`, repeats the row's ends in its margins if they are among
 * them. */
RG_INLINE void extend_row(int16_t *row, int width, int x, int count)
{
    if (x == 0)
        row[-1] = row[0];
    if (x + count >= width)
        row[width] = row[width - 1];
}

RG_INLINE void row_store(int16_t *row, int width, int x, vs samples)
{
    vs_store(row + x, samples);
    extend_row(row, width, x, SHORT_LANES);
}

/* What the passes need of one row of blocks of one component. */
typedef struct {
    const int16_t *pixels[2];
    int16_t *blocks; /* its first row; the others follow */
    ptrdiff_t stride, pixel_stride;
} BlockRow;

RG_INLINE BlockRow block_row_at(const RgLevel *level, int c, int block_row)
{
    const BlockRow row = {
        {picture_row(level, c, 2 * block_row), picture_row(level, c, 2 * block_row + 1)},
        block_row_of(level, c, block_row, 0),
        level[1].stride,
        level->stride};
    return row;
}

RG_INLINE int16_t *row_of(const BlockRow *row, int kind)
{
    return row->blocks + kind * row->stride;
}

/* The passes read more rows at once than the processor foresees. These fetch for a later row of
 * blocks, so many `ahead`: its first `kinds` of rows, and its pixels. */
RG_INLINE void prefetch_blocks(const int16_t *at, ptrdiff_t stride, int ahead, int kinds)
{
    UNROLLED_FOR (kind, kinds)
        vs_prefetch(at + (ahead * RG_BLOCK_ROWS + kind) * stride);
}

RG_INLINE void prefetch_pixels(const int16_t *at, ptrdiff_t stride, int ahead)
{
    UNROLLED_FOR (row, 2)
        vs_prefetch(at + (2 * ahead + row) * stride);
}

/* Returns the blocks' means. */
RG_INLINE vs split_blocks(const BlockRow *row, int block, vs detail[RG_BANDS])
{
    vs sum[2], step[2];

    UNROLLED_FOR (i, 2) {
        vs left, right;
        vs_load_pairs(row->pixels[i] + 2 * (ptrdiff_t)block, &left, &right);
        sum[i] = left + right;
        step[i] = left - right;
    }
    detail[RG_VERTICAL] = vs_scale(sum[0] - sum[1], fraction(0.25f));
    detail[RG_HORIZONTAL] = vs_scale(step[0] + step[1], fraction(0.25f));
    detail[RG_DIAGONAL] = vs_scale(step[0] - step[1], fraction(0.25f));
    return vs_scale(sum[0], fraction(0.5f)) - detail[RG_VERTICAL];
}
