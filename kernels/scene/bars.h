/* Black bars, and a second thumbnail of the picture between them.
 *
 * The middle of the first one cannot just be stretched: a network would see its repeated lines.
 */
#pragma once

#include "thumbnail.h"

#define BAR_LEVEL 0.012f /* the brightest black of a bar, from 0 to 1 */
/* A line that is this much darker than the next is partly bar. It is then taken to be a little more
 * so, by half a row of samples, since any black left in would skew the prediction. */
#define PARTLY_BAR 0.12f
#define BAR_MARGIN 0.15f

/* a phone's upright video in a wide frame leaves 22 cells */
constexpr int WIDEST_BAR = RG_THUMB * 3 / 8;
constexpr int BAR_PROBES = 8;
constexpr int MOST_LIT_PROBES = 2; /* subtitles and logos sit in bars */

typedef struct {
    float share[2]; /* of the frame that each bar takes, along x and along y */
} RgBars;

/* All that the analysis sees of a frame. */
typedef struct {
    RgThumbnail whole;
    /* These two are made only for a prediction, and the second only if there are bars. */
    RgBars bars;
    RgThumbnail between_bars;
} RgThumbnails;

RG_INLINE bool rg_has_bars(RgBars bars)
{
    return bars.share[0] > 0 || bars.share[1] > 0;
}

/* The brightest channel at one of a few places on the line at `depth` from one of two edges. */
RG_INLINE float probe_line(const RgThumbnail *thumbnail, int axis, int depth, int probe)
{
    const int places[BAR_PROBES / 2] = {2, 25, 38, RG_THUMB - 3};
    const int line = probe % 2 ? RG_THUMB - 1 - depth : depth, along = places[probe / 2];
    const float *rgb = thumbnail->rgb[axis ? line * RG_THUMB + along : along * RG_THUMB + line];

    return rg_max(rg_max(rgb[0], rgb[1]), rgb[2]);
}

RG_INLINE RgBars rg_bars_find(const RgThumbnail *thumbnail)
{
    TEAM_SHARED float brightness[2][WIDEST_BAR + 1];
    TEAM_SHARED bool black[2][WIDEST_BAR + 1];
    RgBars bars = {{0, 0}};

    TEAM_FOR (i, 2 * (WIDEST_BAR + 1)) {
        float sum = 0;
        int lit = 0;
        UNROLLED_FOR (probe, BAR_PROBES) {
            const float value = probe_line(thumbnail, i % 2, i / 2, probe);
            sum += value;
            lit += value >= BAR_LEVEL;
        }
        brightness[i % 2][i / 2] = sum;
        black[i % 2][i / 2] = lit <= MOST_LIT_PROBES;
    }
    team_sync();
    UNROLLED_FOR (axis, 2) {
        int depth = 0;
        while (depth < WIDEST_BAR && black[axis][depth])
            depth++;
        /* Black that reaches further in than any bar is part of a dark scene. */
        if (!depth || depth == WIDEST_BAR)
            continue;
        const float dark = 1 - brightness[axis][depth] / (brightness[axis][depth + 1] + RG_TINY);
        bars.share[axis] =
            ((float)depth + (dark > PARTLY_BAR ? rg_min(dark + BAR_MARGIN, 1) : 0)) / RG_THUMB;
    }
    return bars;
}

/* The part of a frame between its bars, in whole blocks. */
RG_INLINE RgFrame rg_between_bars(const RgLayout *layout, const RgFrame *frame, RgBars bars)
{
    const int left = rg_min_int((int)ceilf(bars.share[0] * (float)frame->width / 2 - 0.01f),
                                (frame->width - 1) / 4);
    const int top = rg_min_int((int)ceilf(bars.share[1] * (float)frame->height / 2 - 0.01f),
                               (frame->height - 1) / 4);
    RgFrame inner = *frame;

    inner.width -= 4 * left;
    inner.height -= 4 * top;
    UNROLLED_FOR (plane, 3)
        if (layout->block_bytes[plane])
            inner.planes.data[plane] +=
                (ptrdiff_t)top * rg_block_rows(layout, plane) * frame->planes.stride[plane] +
                (ptrdiff_t)left * layout->block_bytes[plane];
    return inner;
}
