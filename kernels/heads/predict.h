/* From a predictor's output to a grade that is safe to show. */
#pragma once

#include "../layers/op.h"
#include "heads.h"
#include "measure.h"

/* The probability of a fault, across which enhancing sets in. */
#define NEED_RANGE 0.22f, 0.75f
/* Likewise with a dense head. That changes a picture more, so a doubt gets only a part of it. */
#define DENSE_NEED_RANGE 0.5f, 1.0f
#define MOST_BURN 0.004f /* of a dense network's prediction: see GradeEffect */

#define RG_MOST_SANE 1e4f /* no picture calls for a larger number */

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

/* How much of an enhancer's prediction is to be applied. */
RG_INLINE float lpf_gate(const RgHeads *heads, const float *output, const RgFrameParams *params)
{
    const float need = rg_sigmoid(((const LpfOutput *)output)->need + params->eagerness);

    return heads->dense ? rg_smoothstep(need, DENSE_NEED_RANGE) : rg_smoothstep(need, NEED_RANGE);
}

RG_INLINE GradeEffect grade_from_lpf(RgGrade *grade, RgNamedFilters *named, float amount,
                                     const RgHeads *heads, const RgMemory *network,
                                     const RgThumbnails *thumbnails, const RgFrameParams *params)
{
    const float *output = network->values + heads->output;

    lpf_grade(grade, (const LpfOutput *)output, rg_dense_part(heads, output), heads->filters,
              heads->local);
    grade_scale(grade, amount);
    grade_pin_black(grade);
    if (heads->dense) {
        const float gate = amount;

        grade_limit_burn(grade, &amount, MOST_BURN, thumbnails, params->orientation);
        TEAM_FOR (i, RG_GRADE_VALUES)
            rg_grade_values(grade)[i] += gate * network->weights[heads->style + i];
        team_sync();
        /* A style may mean to lift black, but not that of the bars. */
        if (rg_has_bars(thumbnails->bars))
            grade_pin_black(grade);
    }
    const GradeEffect effect = grade_limit_gain(grade, &amount, 4, thumbnails, params);
    TEAM_FOR (i, heads->outputs) {
        if (heads->dense && i >= heads->dense)
            ((float *)&named->dense)[i - heads->dense] = output[i];
        else
            ((float *)&named->output)[i] = output[i];
    }
    if (team_leads())
        named->amount = amount;
    return effect;
}

RG_INLINE GradeEffect grade_from_fit(RgGrade *grade, const float *fitted,
                                     const RgThumbnails *thumbnails, const RgFrameParams *params)
{
    float amount = 1;

    team_copy(grade, fitted, sizeof *grade);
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

/* Returns whether it did. */
RG_INLINE bool grade_clear_if_wild(RgGrade *grade)
{
    const bool wild = !all_sane(rg_grade_values(grade), RG_GRADE_VALUES);

    if (wild)
        grade_clear(grade);
    return wild;
}
