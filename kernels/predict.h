/* From a network's output to a grade that is safe to show. */
#pragma once

#include "analysis.h"
#include "lpf.h"
#include "trace.h"

/* The band of the chance of a fault across which enhancing sets in. */
#define NEED_FROM 0.22f
#define NEED_TO 0.75f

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
RG_INLINE float grade_gain(const RgGrade *grade, const RgAnalysis *analysis)
{
    float sums[2] = {0, 0};

    TEAM_FOR (i, RG_PATCHES) {
        const int x = i % RG_PATCH_SIDE * RG_PATCH + 2, y = i / RG_PATCH_SIDE * RG_PATCH + 2;
        const float *rgb =
            view_cell(&analysis->glance, analysis->cues.orientation, y * RG_THUMB + x);
        RgTrace trace;

        rg_trace(&trace, grade, rgb, (float)x / RG_THUMB, (float)y / RG_THUMB);
        sums[0] += rg_luma(trace.in);
        sums[1] += rg_luma(trace.out);
    }
    team_sum(sums, 2);
    return (sums[1] + 1e-3f) / (sums[0] + 1e-3f);
}

/* Returns the grade's gain. */
RG_INLINE float predict_lpf(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
                            const LpfOutput *output)
{
    const float limit = analysis->cues.max_gain;
    float amount = rg_band(rg_sigmoid(output->need), NEED_FROM, NEED_TO);

    lpf_grade(grade, output, heads->filters, heads->local);
    grade_scale(grade, amount);
    grade_pin_black(grade);
    float gain = grade_gain(grade, analysis);
    /* The gain is not quite linear in the grade, so one step may not do. */
    for (int step = 0; step < 4 && gain > 1.005f * limit; step++) {
        amount *= (limit - 1) / (gain - 1);
        grade_scale(grade, (limit - 1) / (gain - 1));
        gain = grade_gain(grade, analysis);
    }
    TEAM_FOR (i, heads->outputs)
        ((float *)&analysis->named)[i] = ((const float *)output)[i];
    if (team_leads())
        analysis->amount = amount;
    return gain;
}

/* Returns the share of the pooled evidence that this prediction, of `weight`, makes up. */
RG_INLINE float predict_cair(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
                             const RgMemory *network, float weight)
{
    const CairLook *looks = (const CairLook *)(network->weights + heads->looks);
    RgEvidence *evidence = &analysis->opinion.evidence;
    RgVerdict verdict = evidence->verdict;
    int look_class = analysis->cues.forced_class;
    float share = 1, confidence = 1;

    grade_clear(grade);
    if (look_class >= 0) {
        const CairGuess full_strength = {0, {{0}}, {0}, 0};
        cair_add(grade, looks, &full_strength, look_class, 1);
    } else {
        if (analysis->cues.first && analysis->cues.hinted_class >= 0)
            evidence_seed(evidence, &verdict, heads->classes, analysis->cues.hinted_class);
        share = evidence_add(evidence, &verdict, network->values + heads->output, heads->classes,
                             weight);
        look_class = evidence_grade(evidence, &verdict, grade, looks, heads->classes, &confidence);
    }
    team_sync();
    grade_pin_black(grade);
    if (team_leads()) {
        evidence->verdict = verdict;
        analysis->status.hurry = verdict.challenged;
        analysis->status.look_class = look_class;
        analysis->status.confidence = confidence;
    }
    return share;
}

/* Whether all the values are finite and of a size that a picture could call for. */
RG_INLINE bool all_sane(const float *values, int count)
{
    float wild = 0;

    TEAM_FOR (i, count)
        wild += fabsf(values[i]) < 1e4f ? 0 : 1;
    team_sum(&wild, 1);
    return wild == 0;
}
