/* Moves LANES blocks between a frame and registers. */
#pragma once

#include "../simd/lanes.h"
#include "layout.h"

/* Where a row of blocks starts, by plane and by row within the block. */
typedef struct {
    uint8_t *at[3][2];
} BlockRows;

/* Whole words are kept, so that alpha goes back as it came. */
typedef struct {
    vu word[3][2][4];
} Blocks;

/* The last row of an odd height stands in for its missing partner. */
RG_INLINE BlockRows block_rows(const RgLayout *layout, const RgPlanes *planes, int block_row,
                               int height)
{
    BlockRows rows = {{{NULL}}};
    UNROLLED_FOR (plane, 3) {
        UNROLLED_FOR (row, rg_block_rows(layout, plane)) {
            const int y = rg_min_int(block_row * rg_block_rows(layout, plane) + row,
                                     rg_plane_rows(layout, plane, height) - 1);
            rows.at[plane][row] = planes->data[plane] + y * planes->stride[plane];
        }
    }
    return rows;
}

RG_INLINE void blocks_load(const RgLayout *layout, Blocks *blocks, const BlockRows *rows, int block)
{
    UNROLLED_FOR (plane, 3) {
        UNROLLED_FOR (row, rg_block_rows(layout, plane)) {
            const int bytes = rg_word_bytes(layout, plane);
            const int words = layout->block_bytes[plane] / bytes;
            vu *word = blocks->word[plane][row];

            UNROLLED_FOR (i, words)
                word[i] =
                    vu_load(&rows->at[plane][row][(block * words + i * LANES) * bytes], bytes);
            UNROLLED_FOR (pair, words / 2)
                vu_unzip(&word[2 * pair], &word[2 * pair + 1]);
            UNROLLED_FOR (i, words == 4 ? 2 : 0)
                vu_unzip(&word[i], &word[i + 2]);
        }
    }
}

RG_INLINE void blocks_store(const RgLayout *layout, Blocks *blocks, const BlockRows *rows,
                            int block)
{
    UNROLLED_FOR (plane, 3) {
        UNROLLED_FOR (row, rg_block_rows(layout, plane)) {
            const int bytes = rg_word_bytes(layout, plane);
            const int words = layout->block_bytes[plane] / bytes;
            vu *word = blocks->word[plane][row];

            UNROLLED_FOR (i, words == 4 ? 2 : 0)
                vu_zip(&word[i], &word[i + 2]);
            UNROLLED_FOR (pair, words / 2)
                vu_zip(&word[2 * pair], &word[2 * pair + 1]);
            UNROLLED_FOR (i, words)
                vu_store(&rows->at[plane][row][(block * words + i * LANES) * bytes], bytes,
                         word[i]);
        }
    }
}

typedef struct {
    vu *word;
    int shift;
} BitField;

RG_INLINE BitField bit_field(const RgLayout *layout, Blocks *blocks, int c, int row, int column)
{
    const int plane = layout->component[c].plane, bytes = rg_word_bytes(layout, plane);
    const int offset = rg_sample_offset(layout, c, column);
    const BitField field = {
        &blocks->word[plane][row % rg_block_rows(layout, plane)][offset / bytes],
        offset % bytes * 8};
    return field;
}

RG_INLINE vf sample_get(const RgLayout *layout, Blocks *blocks, int c, int row, int column)
{
    const BitField field = bit_field(layout, blocks, c, row, column);
    const int start = field.shift + layout->shift;
    /* The top field of a word needs no mask, unless the word has three bytes. */
    const int bytes = rg_word_bytes(layout, layout->component[c].plane);
    const bool topmost = bytes != 3 && start + layout->depth == 8 * bytes;

    /* NOLINTNEXTLINE(clang-analyzer-core.*): it loses track of which planes the layout has */
    return vf_from(*field.word >> start & (topmost ? ~0U : (1U << layout->depth) - 1));
}

/* In code values, by pixel in reading order, and by component. */
typedef struct {
    vf of[4][3];
} Samples;

RG_INLINE Samples samples_get(const RgLayout *layout, Blocks *blocks)
{
    Samples samples;

    UNROLLED_FOR (i, 4 * rg_components(layout))
        samples.of[i % 4][i / 4] = sample_get(layout, blocks, i / 4, i % 4 / 2, i % 2);
    return samples;
}

RG_INLINE void sample_set(const RgLayout *layout, Blocks *blocks, int c, int row, int column,
                          vf value)
{
    const BitField field = bit_field(layout, blocks, c, row, column);
    const uint32_t word = ~0U >> (32 - 8 * rg_word_bytes(layout, layout->component[c].plane));
    const uint32_t own = (~0U >> (32 - 8 * rg_sample_bytes(layout))) << field.shift;
    const vf highest = vf_splat((float)((1 << layout->depth) - 1));
    const vu code = vf_round(vf_min(vf_max(value, vf_splat(0)), highest));
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it forgets the layout */
    *field.word = (*field.word & (word & ~own)) | code << (field.shift + layout->shift);
}

/* The end of a row that is too short for whole vectors is rendered in a copy. */
typedef struct {
    uint8_t bytes[2][LANES * RG_MAX_BLOCK_BYTES] __attribute__((aligned(16)));
} SparePlane;

RG_INLINE BlockRows spare_rows(SparePlane spare[3])
{
    const BlockRows rows = {{{spare[0].bytes[0], spare[0].bytes[1]},
                             {spare[1].bytes[0], spare[1].bytes[1]},
                             {spare[2].bytes[0], spare[2].bytes[1]}}};
    return rows;
}

RG_INLINE void pixels_copy(const RgLayout *layout, const BlockRows *to, int to_block,
                           const BlockRows *from, int from_block, int pixels)
{
    UNROLLED_FOR (plane, 3) {
        const ptrdiff_t bytes = layout->block_bytes[plane];
        UNROLLED_FOR (row, rg_block_rows(layout, plane))
            memcpy(to->at[plane][row] + to_block * bytes, from->at[plane][row] + from_block * bytes,
                   (size_t)rg_row_bytes(layout, plane, pixels));
    }
}

/* Copies the samples that pixel `from_x` shares with no neighbour to pixel `to_x`. */
RG_INLINE void pixel_repeat(const RgLayout *layout, const BlockRows *to, int to_x,
                            const BlockRows *from, int from_x)
{
    UNROLLED_FOR (c, rg_components(layout)) {
        const int plane = layout->component[c].plane;
        UNROLLED_FOR (row, layout->component[c].step ? 2 : 0)
            memcpy(to->at[plane][row] + rg_sample_offset(layout, c, to_x),
                   from->at[plane][row] + rg_sample_offset(layout, c, from_x),
                   (size_t)rg_sample_bytes(layout));
    }
}

/* Loads blocks from a row that has only `pixels` left from `block` on. */
RG_INLINE void blocks_read(const RgLayout *layout, Blocks *blocks, const BlockRows *rows, int block,
                           int pixels, SparePlane spare_planes[3])
{
    const BlockRows spare = spare_rows(spare_planes);

    if (__builtin_expect(pixels >= 2 * LANES, 1)) {
        blocks_load(layout, blocks, rows, block);
        return;
    }
    memset(spare_planes, 0, 3 * sizeof *spare_planes);
    pixels_copy(layout, &spare, 0, rows, block, pixels);
    if (pixels % 2)
        pixel_repeat(layout, &spare, pixels, &spare, pixels - 1);
    blocks_load(layout, blocks, &spare, 0);
}
