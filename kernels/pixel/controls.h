/* The user's own adjustments, folded into a grade so that they cost the render nothing. */
#pragma once

#include "grade.h"

#define WARMTH_STOPS {0.4f, 0, -0.6f} /* of each channel, at a warmth of 1 */
#define TINT_STOPS {0.2f, -0.3f, 0.2f}
#define SHADOW_LIFT 1.5f /* the slope at black rises by this at most, */
#define SHADOW_CUT 0.8f  /* and falls by this */
#define DISPLAY_GAMMA 2.2f

/* As in RegradeSettings. */
typedef struct {
    float exposure, shadows, warmth, tint, saturation;
} RgControls;

RG_INLINE bool rg_controls_are_neutral(const RgControls *controls)
{
    return controls->exposure == 0 && controls->shadows == 0 && controls->warmth == 0 &&
           controls->tint == 0 && controls->saturation == 0;
}

RG_INLINE float controlled_tone(const RgControls *controls, int c, float value)
{
    const float warmth[3] = WARMTH_STOPS, tint[3] = TINT_STOPS;
    const float stops = controls->exposure + controls->warmth * (warmth[c] - rg_luma(warmth)) +
                        controls->tint * (tint[c] - rg_luma(tint));
    const float gain = expf(stops * logf(2) / DISPLAY_GAMMA), dark = 1 - value;
    const float lifted =
        value * (1 + controls->shadows * (controls->shadows > 0 ? SHADOW_LIFT : SHADOW_CUT) * dark *
                         dark * dark);
    /* A gain rolls off into white, through a norm that is sharp enough to spare the mid-tones. */
    const float excess = rg_max(powf(gain, 8) - 1, 0) * powf(lifted, 8);

    return gain * lifted / powf(1 + excess, 1.0f / 8);
}

/* Moves three channels' values, `stride` apart, from their luma by `factor`. */
RG_INLINE void saturate(float *values, ptrdiff_t stride, float factor)
{
    const float own[3] = {values[0], values[stride], values[2 * stride]};

    UNROLLED_FOR (c, 3)
        values[c * stride] = rg_lerp(rg_luma(own), own[c], factor);
}

/* Saturation joins the matrix, and the rest the last curves. The field and the last curves differ
 * by channel, so they are desaturated too, or they would tint a grey picture. */
RG_INLINE void rg_controls_fold(RgGrade *grade, const RgControls *controls)
{
    const float factor = 1 + controls->saturation, later = rg_min(factor, 1);

    if (rg_controls_are_neutral(controls))
        return;
    TEAM_FOR (from, 4) {
        UNROLLED_FOR (c, 3)
            grade->matrix[c][from] += (float)(c == from);
        saturate(&grade->matrix[0][from], 4, factor);
        UNROLLED_FOR (c, 3)
            grade->matrix[c][from] -= (float)(c == from);
    }
    TEAM_FOR (i, later < 1 ? RG_NODES * 4 : 0)
        saturate(&grade->field[i / 4][0][i % 4], 4, later);
    TEAM_FOR (knot, RG_KNOTS) {
        saturate(&grade->last_curve[0][knot], RG_KNOTS, later);
        UNROLLED_FOR (c, 3)
            grade->last_curve[c][knot] =
                controlled_tone(controls, c, rg_last_knot(grade, 1, c, knot)) -
                (float)knot / RG_SEGMENTS;
    }
    team_sync();
}
