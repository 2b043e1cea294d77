/* The thumbnail: a 64x64 summary of the frame, and the networks' view of it.
 *
 * Each cell is the mean of a fixed lattice of samples, so its cost does not grow with the frame,
 * and the CPU and the GPU arrive at the same sums. */
#pragma once

#include "../pixel/layout.h"

constexpr int RG_THUMB = 64;
constexpr int RG_THUMB_CELLS = RG_THUMB * RG_THUMB;
constexpr int RG_CELL_ROWS = 4;
constexpr int RG_CELL_COLUMNS = 8;
constexpr int RG_FEATURES = 8;

/* These bring the grey of everyday pictures to a mean of 0 and a deviation of 1. */
#define RG_GREY_MIDDLE 0.45f
#define RG_GREY_SCALE 3.5f

typedef struct {
    float rgb[RG_THUMB_CELLS][3];
} RgThumbnail;

/* The `tap`th of `taps` evenly spaced pixels along a side. */
RG_INLINE int rg_lattice(int tap, int taps, int side)
{
    return (2 * tap + 1) * side / (2 * taps);
}

/* The row of a plane that holds the `tap`th row of the lattice. */
RG_INLINE const uint8_t *rg_lattice_row(const RgLayout *layout, const RgFrame *frame, int plane,
                                        int tap)
{
    const int y = rg_lattice(tap, RG_THUMB * RG_CELL_ROWS, frame->height);
    return frame->planes.data[plane] +
           y * rg_block_rows(layout, plane) / 2 * frame->planes.stride[plane];
}

/* A cell's mean sample in code values, from the sum of its samples as they are stored. */
RG_INLINE float rg_cell_mean(const RgLayout *layout, float sum)
{
    return sum * (1 / (float)(RG_CELL_ROWS * RG_CELL_COLUMNS << layout->shift));
}

/* What a network is told about one cell: its colour, the square root of that, which spreads the
 * shadows out, and its place, for vignettes and skies. */
RG_INLINE void rg_features(float features[RG_FEATURES], const float rgb[3], int cell)
{
    const int column = cell % RG_THUMB, row = cell / RG_THUMB;
    const float x = (float)(2 * column + 1) / RG_THUMB - 1, y = (float)(2 * row + 1) / RG_THUMB - 1;
    const float grey = (rgb[0] + rgb[1] + rgb[2]) / 3;
    const float root[3] = {sqrtf(rgb[0] + 0.004f), sqrtf(rgb[1] + 0.004f), sqrtf(rgb[2] + 0.004f)};

    /* Opponent axes, as the channels themselves are so alike that their differences learn slowly.
     */
    features[0] = RG_GREY_SCALE * (grey - RG_GREY_MIDDLE);
    features[1] = 8 * (rgb[0] - rgb[1]);
    features[2] = 8 * (rgb[2] - rgb[1]);
    features[3] = 1.5f * (root[0] + root[1] + root[2]) - 2.8f;
    features[4] = 10 * (root[0] - root[1]);
    features[5] = 10 * (root[2] - root[1]);
    features[6] = x * x + y * y - 0.67f;
    features[7] = y;
}
