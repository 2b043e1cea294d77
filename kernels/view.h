/* The network's view of the thumbnail: upright, and without black bars. */
#pragma once

#include "thumbnail.h"

#define BAR_LEVEL 0.012f /* the brightest black of a bar */

enum {
    WIDEST_BAR = RG_THUMB * 3 / 8, /* a phone's upright video in a wide frame leaves 22 cells */
    BAR_PROBES = 8,
};

/* How the upright picture lies in the frame: mirrored first, then transposed. */
enum { RG_MIRROR_X = 1 << 0, RG_MIRROR_Y = 1 << 1, RG_TRANSPOSE = 1 << 2 };

typedef struct {
    int inset[2]; /* cells of bar on each side, along x and along y */
    unsigned orientation;
} RgViewport;

/* From a place in the upright picture to its place in the frame, on a square of `side`. */
RG_INLINE void orient(unsigned orientation, int side, int index, int *x, int *y)
{
    const int column = orientation & RG_MIRROR_X ? side - 1 - index % side : index % side;
    const int row = orientation & RG_MIRROR_Y ? side - 1 - index / side : index / side;

    *x = orientation & RG_TRANSPOSE ? row : column;
    *y = orientation & RG_TRANSPOSE ? column : row;
}

RG_INLINE const float *view_cell(const RgViewport *view, const RgThumbnail *thumbnail, int cell)
{
    int x, y;

    orient(view->orientation, RG_THUMB, cell, &x, &y);
    x = view->inset[0] + rg_lattice(x, RG_THUMB, RG_THUMB - 2 * view->inset[0]);
    y = view->inset[1] + rg_lattice(y, RG_THUMB, RG_THUMB - 2 * view->inset[1]);
    return thumbnail->rgb[y * RG_THUMB + x];
}

/* The brightest channel at one of a few places on the line at `depth` from one of two edges. */
RG_INLINE float probe_line(const RgThumbnail *thumbnail, int axis, int depth, int probe)
{
    const int places[BAR_PROBES / 2] = {2, 25, 38, RG_THUMB - 3};
    const int line = probe % 2 ? RG_THUMB - 1 - depth : depth, along = places[probe / 2];
    const float *rgb = thumbnail->rgb[axis ? line * RG_THUMB + along : along * RG_THUMB + line];

    return rg_max(rg_max(rgb[0], rgb[1]), rgb[2]);
}

RG_INLINE RgViewport view_find(const RgThumbnail *thumbnail, unsigned orientation)
{
    TEAM_SHARED float brightness[2][WIDEST_BAR + 1];
    TEAM_SHARED bool black[2][WIDEST_BAR + 1];
    RgViewport view = {{0, 0}, orientation};

    TEAM_FOR (i, 2 * (WIDEST_BAR + 1)) {
        float sum = 0;
        int lit = 0;
        UNROLLED_FOR (probe, BAR_PROBES) {
            const float value = probe_line(thumbnail, i % 2, i / 2, probe);
            sum += value;
            lit += value >= BAR_LEVEL;
        }
        brightness[i % 2][i / 2] = sum;
        black[i % 2][i / 2] = lit <= 2; /* subtitles and logos sit in bars */
    }
    team_sync();
    UNROLLED_FOR (axis, 2) {
        int depth = 0;
        while (depth < WIDEST_BAR && black[axis][depth])
            depth++;
        /* Black that goes on and on is night. The line after a bar may be partly bar. */
        if (depth && depth < WIDEST_BAR)
            view.inset[axis] =
                depth + (brightness[axis][depth] < 0.85f * brightness[axis][depth + 1]);
    }
    return view;
}
