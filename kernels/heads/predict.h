/* From a predictor's output to a grade that is safe to show. */
#pragma once

#include "../pixel/trace.h"
#include "../scene/params.h"
#include "../scene/view.h"
#include "heads.h"

/* The probability of a fault, across which enhancing sets in. */
#define NEED_RANGE 0.22f, 0.75f

#define GAIN_TOLERANCE 1.005f /* how far a grade's gain may stay above max-gain */
#define GAIN_FLOOR 1e-3f      /* added to both sums of brightness, so that black has a gain of 1 */
#define RG_MOST_SANE 1e4f     /* no picture calls for a larger number */

enum { GAIN_PROBE_STEP = 4 /* cells between the colours that a gain is measured on */ };

RG_INLINE void grade_scale(RgGrade *grade, float factor)
{
    TEAM_FOR (i, RG_GRADE_VALUES)
        rg_grade_values(grade)[i] *= factor;
    team_sync();
}

RG_INLINE void grade_clear(RgGrade *grade)
{
    TEAM_FOR (i, RG_GRADE_VALUES)
        rg_grade_values(grade)[i] = 0;
    team_sync();
}

/* Takes back whatever a grade adds to black, so that bars and fades stay black. */
RG_INLINE void grade_pin_black(RgGrade *grade)
{
    TEAM_FOR (i, RG_NODES * 3) {
        const int c = i % 3;
        float *field = grade->field[i / 3][c];
        const float cubic[4] = {field[0], field[1] + 1, field[2], field[3]};
        float black = grade->first_curve[c][0] + grade->matrix[c][3];

        UNROLLED_FOR (from, 3)
            black += grade->matrix[c][from] * grade->first_curve[from][0];
        const float lift = rg_max(rg_cubic(cubic, black), 0) / rg_max(1 - black, 0.5f);
        field[0] -= lift;
        field[1] += lift;
    }
    team_sync();
}

/* How many times brighter a grade makes the picture. */
RG_INLINE float grade_gain(const RgGrade *grade, const RgThumbnails *thumbnails,
                           unsigned orientation)
{
    const int side = RG_THUMB / GAIN_PROBE_STEP;
    float sums[2] = {0, 0};

    TEAM_FOR (i, side * side) {
        const int x = i % side * GAIN_PROBE_STEP + GAIN_PROBE_STEP / 2;
        const int y = i / side * GAIN_PROBE_STEP + GAIN_PROBE_STEP / 2;
        RgTrace trace;

        rg_trace(&trace, grade, view_cell(thumbnails, orientation, y * RG_THUMB + x),
                 (float)x / RG_THUMB, (float)y / RG_THUMB);
        sums[0] += rg_luma(trace.in);
        sums[1] += rg_luma(trace.out);
    }
    team_sum(sums, 2);
    return (sums[1] + GAIN_FLOOR) / (sums[0] + GAIN_FLOOR);
}

/* Weakens a grade, and `amount` with it, towards max-gain. Returns the gain that is left. That is
 * not quite linear in the grade, so it may take several `steps`. */
RG_INLINE float grade_limit_gain(RgGrade *grade, float *amount, int steps,
                                 const RgThumbnails *thumbnails, const RgFrameParams *params)
{
    float gain = grade_gain(grade, thumbnails, params->orientation);

    for (int step = 0; step < steps && gain > GAIN_TOLERANCE * params->max_gain; step++) {
        const float factor = (params->max_gain - 1) / (gain - 1);
        *amount *= factor;
        grade_scale(grade, factor);
        gain = grade_gain(grade, thumbnails, params->orientation);
    }
    return gain;
}

/* These two return the grade's gain. */
RG_INLINE float grade_from_lpf(RgGrade *grade, RgNamedFilters *named, const RgHeads *heads,
                               const float *output, const RgThumbnails *thumbnails,
                               const RgFrameParams *params)
{
    float amount = rg_smoothstep(rg_sigmoid(((const LpfOutput *)output)->need), NEED_RANGE);

    lpf_grade(grade, (const LpfOutput *)output, heads->filters, heads->local);
    grade_scale(grade, amount);
    grade_pin_black(grade);
    const float gain = grade_limit_gain(grade, &amount, 4, thumbnails, params);
    TEAM_FOR (i, heads->outputs)
        ((float *)&named->output)[i] = output[i];
    if (team_leads())
        named->amount = amount;
    return gain;
}

RG_INLINE float grade_from_fit(RgGrade *grade, const float *fitted, const RgThumbnails *thumbnails,
                               const RgFrameParams *params)
{
    float amount = 1;

    TEAM_FOR (i, RG_GRADE_VALUES)
        rg_grade_values(grade)[i] = fitted[i];
    team_sync();
    /* A network may mean to lift black, but it has not seen the bars. */
    if (rg_has_bars(thumbnails->bars))
        grade_pin_black(grade);
    return grade_limit_gain(grade, &amount, 1, thumbnails, params);
}

/* Whether all the values are finite and of a size that a picture could call for. */
RG_INLINE bool all_sane(const float *values, int count)
{
    float wild = 0;

    TEAM_FOR (i, count)
        wild += fabsf(values[i]) < RG_MOST_SANE ? 0 : 1;
    team_sum(&wild, 1);
    return wild == 0;
}
