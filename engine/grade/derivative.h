/* The backward pass of trace.h, stage by stage, for the trainer's losses and for the fit.
 *
 * Each function takes `g`, the gradient for its stage's output. The roll-off is not here: the
 * trainer needs its exact derivative, and the fit treats it as a clamp. */
#pragma once

#include "kernels/pixel/trace.h"

static inline void rg_curve_backward(float curve_grad[RG_KNOTS], RgPlace place, float g)
{
    curve_grad[place.knot] += g * (1 - place.share);
    curve_grad[place.knot + 1] += g * place.share;
}

/* Adds to the gradient of channel c's knots, as if none were clamped, and returns that of its
 * input. */
static inline float rg_last_curve_backward(const RgTrace *trace, const RgGrade *grade, int c,
                                           float g, float curve_grad[RG_KNOTS])
{
    const RgPlace place = rg_place(trace->rolled[c]);

    rg_curve_backward(curve_grad, place, g);
    curve_grad[0] = 0; /* the first knot is fixed at black */
    return g * RG_SEGMENTS *
           (rg_last_knot(grade, 1, c, place.knot + 1) - rg_last_knot(grade, 1, c, place.knot));
}

/* Sets the gradient of channel c's coefficients, and returns that of its input. */
static inline float rg_cubic_backward(const RgTrace *trace, int c, float g, float cubic_grad[4])
{
    const float v = trace->mixed[c], bounded = rg_min(v, 1), *cubic = trace->cubic[c];

    cubic_grad[0] = g;
    cubic_grad[1] = g * v;
    cubic_grad[2] = cubic_grad[1] * bounded;
    cubic_grad[3] = cubic_grad[2] * bounded;
    return g * (v < 1 ? cubic[1] + v * (2 * cubic[2] + 3 * v * cubic[3])
                      : cubic[1] + cubic[2] + cubic[3]);
}

/* Adds to the gradients of the matrix and of the first curves before it. */
static inline void rg_matrix_backward(const RgTrace *trace, const RgGrade *grade, const float g[3],
                                      float matrix_grad[3][4], float curve_grads[3][RG_KNOTS])
{
    for (int from = 0; from < 3; from++) {
        float curved = g[from];

        for (int c = 0; c < 3; c++) {
            matrix_grad[c][from] += g[c] * trace->curved[from];
            curved += g[c] * grade->matrix[c][from];
        }
        matrix_grad[from][3] += g[from];
        rg_curve_backward(curve_grads[from], rg_place(trace->in[from]), curved);
    }
}
