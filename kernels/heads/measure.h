/* What a grade does to a picture, measured on a few cells of its thumbnail; and the bounds on that.
 */
#pragma once

#include "../pixel/trace.h"
#include "../scene/smoother.h"

#define GAIN_TOLERANCE 1.005f /* how far a grade's gain may stay above max-gain */
#define GAIN_FLOOR 1e-3f      /* added to both sums of brightness, so that black has a gain of 1 */

#define NEARLY_BURNT 0.86f /* a cell's luma, from which some of its pixels are white */
/* How far a picture may outgrow its grade: by this factor in brightness and in burn, */
#define HEADROOM 1.25f
#define SPARE_BURN 2e-4f /* and by this much more burn */

constexpr int PROBE_STEP = 4; /* cells between the colours that are measured */
constexpr int PROBE_SIDE = RG_THUMB / PROBE_STEP;
constexpr int PROBES = PROBE_SIDE * PROBE_SIDE;
constexpr int CEILING_STEPS = 8;

/* Means over the probes, of luma. */
typedef struct {
    float before, after;
    float burn;      /* how far the grade takes them into white */
    float burn_lift; /* what it adds to those that it takes there */
} GradeEffect;

/* `grade` and `orientation` are for the same way up. */
RG_INLINE GradeEffect grade_effect(const RgGrade *grade, const RgThumbnail *picture,
                                   unsigned orientation)
{
    float sums[4] = {0, 0, 0, 0};

    TEAM_FOR (i, PROBES) {
        const int x = i % PROBE_SIDE * PROBE_STEP + PROBE_STEP / 2;
        const int y = i / PROBE_SIDE * PROBE_STEP + PROBE_STEP / 2;
        RgTrace trace;

        rg_trace(&trace, grade, oriented_cell(picture, orientation, y * RG_THUMB + x),
                 (float)x / RG_THUMB, (float)y / RG_THUMB);
        const float before = rg_luma(trace.in), after = rg_luma(trace.out);
        const float burn = rg_max(after - rg_max(before, NEARLY_BURNT), 0);
        sums[0] += before;
        sums[1] += after;
        sums[2] += burn;
        sums[3] += burn > 0 ? after - before : 0;
    }
    team_sum(sums, 4);
    const GradeEffect effect = {sums[0] / PROBES, sums[1] / PROBES, sums[2] / PROBES,
                                sums[3] / PROBES};
    return effect;
}

/* How many times brighter the picture gets. */
RG_INLINE float effect_gain(GradeEffect effect)
{
    return (effect.after + GAIN_FLOOR / PROBES) / (effect.before + GAIN_FLOOR / PROBES);
}

RG_INLINE void grade_scale(RgGrade *grade, float factor)
{
    TEAM_FOR (i, RG_GRADE_VALUES)
        rg_grade_values(grade)[i] *= factor;
    team_sync();
}

/* Weakens a grade, and `amount` with it, towards max-gain. Returns the effect that is left. That is
 * not quite linear in the grade, so it may take several `steps`. */
RG_INLINE GradeEffect grade_limit_gain(RgGrade *grade, float *amount, int steps,
                                       const RgThumbnails *thumbnails, const RgFrameParams *params)
{
    GradeEffect effect = grade_effect(grade, view_picture(thumbnails), params->orientation);

    for (int step = 0; step < steps && effect_gain(effect) > GAIN_TOLERANCE * params->max_gain;
         step++) {
        const float factor = (params->max_gain - 1) / (effect_gain(effect) - 1);
        *amount *= factor;
        grade_scale(grade, factor);
        effect = grade_effect(grade, view_picture(thumbnails), params->orientation);
    }
    return effect;
}

/* Weakens a grade, and `amount` with it, towards one that burns its own picture by at most `most`.
 */
RG_INLINE void grade_limit_burn(RgGrade *grade, float *amount, float most,
                                const RgThumbnails *thumbnails, unsigned orientation)
{
    for (int step = 0; step < CEILING_STEPS; step++) {
        const GradeEffect effect = grade_effect(grade, view_picture(thumbnails), orientation);
        const float factor = 1 - (effect.burn - most) / (effect.burn_lift + RG_TINY);
        if (factor > 1 - SETTLED)
            break;
        *amount *= factor;
        grade_scale(grade, factor);
    }
}

/* Light can rise faster than predictions come. This weakens the current grade, by Newton's method,
 * until the frame is little brighter or more burnt than the target made its own picture. `weight`
 * is how much of the excess goes. */
RG_INLINE void smoother_limit(RgSmoother *smoother, const RgThumbnail *frame, float weight)
{
    RgSmoothed *current = &smoother->current;
    /* Black bars lower the frame's means. */
    const float area = (1 - 2 * current->bars.share[0]) * (1 - 2 * current->bars.share[1]);
    GradeEffect effect = grade_effect(&current->placed.grade, frame, 0);
    const float most_level = rg_lerp(
        effect.after, rg_max(HEADROOM * area * smoother->target.level, effect.before), weight);
    const float most_burn =
        rg_lerp(effect.burn, HEADROOM * area * smoother->target.burn + SPARE_BURN, weight);
    float kept = 1;

    for (int step = 0; step < CEILING_STEPS; step++) {
        const float excess =
            rg_max((effect.after - most_level) / rg_max(effect.after - effect.before, RG_TINY),
                   (effect.burn - most_burn) / (effect.burn_lift + RG_TINY));
        if (excess < SETTLED)
            break;
        const float factor = rg_max(1 - excess, 0);
        kept *= factor;
        grade_scale(&current->placed.grade, factor);
        effect = grade_effect(&current->placed.grade, frame, 0);
    }
    if (team_leads())
        current->gain *= kept;
    team_sync();
}
