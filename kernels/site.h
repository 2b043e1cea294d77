/* Moves LANES sites between a frame and registers. */
#pragma once

#include "lanes.h"
#include "layout.h"

/* Where a run of sites starts, by plane and by row within the site. */
typedef struct {
    uint8_t *at[3][2];
} SiteRows;

/* Whole words are kept, so that alpha goes back as it came. */
typedef struct {
    vu word[3][2][4];
} Sites;

/* The last row of an odd height stands in for its missing partner. */
RG_INLINE SiteRows site_rows(const RgLayout *layout, const RgPlanes *planes, int site_row,
                             int height)
{
    SiteRows rows = {{{NULL}}};
    UNROLLED_FOR (plane, 3) {
        UNROLLED_FOR (row, rg_site_rows(layout, plane)) {
            const int y = rg_min_int(site_row * rg_site_rows(layout, plane) + row,
                                     rg_plane_rows(layout, plane, height) - 1);
            rows.at[plane][row] = planes->data[plane] + y * planes->stride[plane];
        }
    }
    return rows;
}

RG_INLINE void sites_load(const RgLayout *layout, Sites *sites, const SiteRows *rows, int site)
{
    UNROLLED_FOR (plane, 3) {
        UNROLLED_FOR (row, rg_site_rows(layout, plane)) {
            const int bytes = rg_word_bytes(layout, plane);
            const int words = layout->site_bytes[plane] / bytes;
            vu *word = sites->word[plane][row];

            UNROLLED_FOR (i, words)
                word[i] = vu_load(&rows->at[plane][row][(site * words + i * LANES) * bytes], bytes);
            UNROLLED_FOR (pair, words / 2)
                vu_unzip(&word[2 * pair], &word[2 * pair + 1]);
            UNROLLED_FOR (i, words == 4 ? 2 : 0)
                vu_unzip(&word[i], &word[i + 2]);
        }
    }
}

RG_INLINE void sites_store(const RgLayout *layout, Sites *sites, const SiteRows *rows, int site)
{
    UNROLLED_FOR (plane, 3) {
        UNROLLED_FOR (row, rg_site_rows(layout, plane)) {
            const int bytes = rg_word_bytes(layout, plane);
            const int words = layout->site_bytes[plane] / bytes;
            vu *word = sites->word[plane][row];

            UNROLLED_FOR (i, words == 4 ? 2 : 0)
                vu_zip(&word[i], &word[i + 2]);
            UNROLLED_FOR (pair, words / 2)
                vu_zip(&word[2 * pair], &word[2 * pair + 1]);
            UNROLLED_FOR (i, words)
                vu_store(&rows->at[plane][row][(site * words + i * LANES) * bytes], bytes, word[i]);
        }
    }
}

typedef struct {
    vu *word;
    int shift;
} BitField;

RG_INLINE BitField bit_field(const RgLayout *layout, Sites *sites, int c, int row, int column)
{
    const int plane = layout->component[c].plane, bytes = rg_word_bytes(layout, plane);
    const int offset = rg_sample_offset(layout, c, column);
    const BitField field = {&sites->word[plane][row % rg_site_rows(layout, plane)][offset / bytes],
                            offset % bytes * 8};
    return field;
}

RG_INLINE vf sample_get(const RgLayout *layout, Sites *sites, int c, int row, int column)
{
    const BitField field = bit_field(layout, sites, c, row, column);
    const int start = field.shift + layout->shift;
    /* Nothing lies above the last field of a loaded word, but for one of three bytes. */
    const int bytes = rg_word_bytes(layout, layout->component[c].plane);
    const bool topmost = bytes != 3 && start + layout->depth == 8 * bytes;

    return vf_from(*field.word >> start & (topmost ? ~0U : (1U << layout->depth) - 1));
}

RG_INLINE void sample_set(const RgLayout *layout, Sites *sites, int c, int row, int column,
                          vf value)
{
    const BitField field = bit_field(layout, sites, c, row, column);
    const uint32_t word = ~0U >> (32 - 8 * rg_word_bytes(layout, layout->component[c].plane));
    const uint32_t own = (~0U >> (32 - 8 * rg_sample_bytes(layout))) << field.shift;
    const vf highest = vf_splat((float)((1 << layout->depth) - 1));
    const vu code = vf_round(vf_min(vf_max(value, vf_splat(0)), highest));
    *field.word = (*field.word & (word & ~own)) | code << (field.shift + layout->shift);
}

/* The ragged end of a row, which is too short for whole vectors, is worked on in a copy. */
typedef struct {
    uint8_t bytes[2][LANES * RG_MAX_SITE_BYTES] __attribute__((aligned(16)));
} SparePlane;

RG_INLINE SiteRows spare_rows(SparePlane spare[3])
{
    const SiteRows rows = {{{spare[0].bytes[0], spare[0].bytes[1]},
                            {spare[1].bytes[0], spare[1].bytes[1]},
                            {spare[2].bytes[0], spare[2].bytes[1]}}};
    return rows;
}

RG_INLINE void pixels_copy(const RgLayout *layout, const SiteRows *to, int to_site,
                           const SiteRows *from, int from_site, int pixels)
{
    UNROLLED_FOR (plane, 3) {
        const ptrdiff_t bytes = layout->site_bytes[plane];
        UNROLLED_FOR (row, rg_site_rows(layout, plane))
            memcpy(to->at[plane][row] + to_site * bytes, from->at[plane][row] + from_site * bytes,
                   (size_t)rg_row_bytes(layout, plane, pixels));
    }
}

/* Gives pixel `to_x` the samples that pixel `from_x` has to itself. */
RG_INLINE void pixel_repeat(const RgLayout *layout, const SiteRows *to, int to_x,
                            const SiteRows *from, int from_x)
{
    UNROLLED_FOR (c, rg_components(layout)) {
        const int plane = layout->component[c].plane;
        UNROLLED_FOR (row, layout->component[c].step ? 2 : 0)
            memcpy(to->at[plane][row] + rg_sample_offset(layout, c, to_x),
                   from->at[plane][row] + rg_sample_offset(layout, c, from_x),
                   (size_t)rg_sample_bytes(layout));
    }
}
