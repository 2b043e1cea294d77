/* One pixel's way through a grade, with every stage kept: for measuring a grade on a few pixels,
 * and for the trainer. Frames go through render.h. Scalar lanes only. */
#pragma once

#include "grade.h"

typedef struct {
    RgPlace column, row;
    float in[3];
    float curved[3];
    float mixed[3];
    float cubic[3][4];
    float shaped[3];
    float rolled[3];
    float out[3];
} RgTrace;

/* `x` and `y` run from 0 to 1 across the picture. */
RG_INLINE void rg_trace(RgTrace *trace, const RgGrade *grade, const float rgb[3], float x, float y)
{
    const RgPlace column = trace->column = rg_place(x), row = trace->row = rg_place(y);
    const float (*above)[3][4] = &grade->field[row.knot * RG_KNOTS + column.knot];
    const float (*below)[3][4] = above + RG_KNOTS;

    UNROLLED_FOR (c, 3) {
        const RgPlace place = rg_place(trace->in[c] = rgb[c]);
        trace->curved[c] = rg_lerp(rg_first_knot(grade, 1, c, place.knot),
                                   rg_first_knot(grade, 1, c, place.knot + 1), place.share);
    }
    UNROLLED_FOR (c, 3) {
        trace->mixed[c] = trace->curved[c] + grade->matrix[c][3];
        UNROLLED_FOR (from, 3)
            trace->mixed[c] += grade->matrix[c][from] * trace->curved[from];
        UNROLLED_FOR (power, 4)
            trace->cubic[c][power] =
                rg_lerp(rg_lerp(above[0][c][power], above[1][c][power], column.share),
                        rg_lerp(below[0][c][power], below[1][c][power], column.share), row.share);
        trace->cubic[c][1] += 1;
        trace->rolled[c] = trace->shaped[c] = rg_cubic(trace->cubic[c], trace->mixed[c]);
    }
    rg_roll_off(&trace->rolled, 1);
    UNROLLED_FOR (c, 3) {
        const RgPlace place = rg_place(trace->rolled[c]);
        trace->out[c] = rg_lerp(rg_last_knot(grade, 1, c, place.knot),
                                rg_last_knot(grade, 1, c, place.knot + 1), place.share);
    }
}
