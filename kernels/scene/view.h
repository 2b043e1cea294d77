/* The network's view of a frame: upright, and without black bars. */
#pragma once

#include "bars.h"

/* How the upright picture lies in the frame: mirrored first, then transposed. */
constexpr int RG_MIRROR_X = 1 << 0;
constexpr int RG_MIRROR_Y = 1 << 1;
constexpr int RG_TRANSPOSE = 1 << 2;

/* From a place in the upright picture to its place in the frame, on a square of `side`. */
RG_INLINE void orient(unsigned orientation, int side, int index, int *x, int *y)
{
    const int column = orientation & RG_MIRROR_X ? side - 1 - index % side : index % side;
    const int row = orientation & RG_MIRROR_Y ? side - 1 - index / side : index / side;

    *x = orientation & RG_TRANSPOSE ? row : column;
    *y = orientation & RG_TRANSPOSE ? column : row;
}

RG_INLINE const RgThumbnail *view_picture(const RgThumbnails *thumbnails)
{
    return rg_has_bars(thumbnails->bars) ? &thumbnails->between_bars : &thumbnails->whole;
}

RG_INLINE const float *oriented_cell(const RgThumbnail *picture, unsigned orientation, int cell)
{
    int x, y;

    orient(orientation, RG_THUMB, cell, &x, &y);
    return picture->rgb[y * RG_THUMB + x];
}

RG_INLINE const float *view_cell(const RgThumbnails *thumbnails, unsigned orientation, int cell)
{
    return oriented_cell(view_picture(thumbnails), orientation, cell);
}

/* Writes `count` cells of a video network's input, from `first` on. */
RG_INLINE void view_features(float *input, const RgThumbnails *thumbnails, unsigned orientation,
                             int first, int count)
{
    TEAM_FOR (i, count)
        rg_features(input + (ptrdiff_t)(first + i) * RG_FEATURES,
                    view_cell(thumbnails, orientation, first + i), first + i);
}
