/* The smoother: from a prediction now and then to a steady grade for every frame. It knows no
 * model.
 *
 *   at a prediction   target  += weight * (predicted - target)
 *   at every frame    current += pace * (target - current)
 *
 * The weight is the scene's novelty, so a still scene keeps a still grade. The pace is a
 * first-order lag of `smoothing` seconds; 1 at a cut; and 0 in a fade, which is meant and so is not
 * fought. */
#pragma once

#include "../pixel/job.h"
#include "params.h"
#include "scene.h"
#include "view.h"

#define STILL_SLOWDOWN 60.0f /* how many times slower a still scene's grade adapts */
#define SETTLED 2e-4f        /* a twentieth of a level; from here the grade snaps to its target */
/* In a fade in the gain may fall, by this part of the picture's rise. Below 1 the output keeps
 * rising, and still arrives at the right grade. */
#define FADE_IN_RETREAT 0.7f

/* A grade, and what else is smoothed along with it. */
typedef struct {
    RgPlacedGrade placed; /* its zoom is not smoothed, but set for each frame */
    float gain;           /* its effect on the mean brightness, less 1 */
    RgBars bars;
} RgSmoothed;

typedef struct {
    RgSmoothed target, current;
} RgSmoother;

/* The weight of a prediction that stands by itself, and makes the picture `gain` times brighter. */
RG_INLINE float smoother_weight(const RgSmoother *smoother, const RgFrameParams *params,
                                const RgEvents *events, float gain)
{
    const float drift = params->first || params->insist
                            ? 1
                            : rg_lag(params->since_prediction, STILL_SLOWDOWN * params->smoothing);
    const bool fade_in_allows = events->trend > 0 && gain - 1 < smoother->current.gain;

    /* After a fade to a flat frame, the grade waits for the picture to come back. */
    return rg_max(events->novelty, drift) * (fade_in_allows ? 1 : 1 - fabsf(events->trend)) *
           rg_max(events->detail, events->cut);
}

RG_INLINE void smoother_aim_bars(RgSmoother *smoother, RgBars bars, float weight)
{
    float *share = smoother->target.bars.share;

    UNROLLED_FOR (axis, team_leads() ? 2 : 0)
        share[axis] = rg_lerp(share[axis], bars.share[axis], weight);
}

/* Moves the target towards a grade for the upright picture, turning that to lie as the frame does.
 */
RG_INLINE void smoother_aim(RgSmoother *smoother, RgGrade *grade, unsigned orientation, float gain,
                            float weight)
{
    const float *predicted = rg_grade_values(grade);
    RgSmoothed *target = &smoother->target;
    float *values = rg_grade_values(&target->placed.grade);

    TEAM_FOR (i, RG_GLOBAL_VALUES)
        values[i] = rg_lerp(values[i], predicted[i], weight);
    TEAM_FOR (i, RG_NODES * 3) {
        int x, y;
        orient(orientation, RG_KNOTS, i / 3, &x, &y);
        float *cubic = target->placed.grade.field[y * RG_KNOTS + x][i % 3];
        const float *wanted = grade->field[i / 3][i % 3];
        UNROLLED_FOR (power, 4)
            cubic[power] = rg_lerp(cubic[power], wanted[power], weight);
    }
    if (team_leads())
        target->gain = rg_lerp(target->gain, gain - 1, weight);
    team_sync();
}

RG_INLINE float smoother_pace(const RgSmoother *smoother, const RgFrameParams *params,
                              const RgEvents *events)
{
    if (params->first)
        return 1;
    if (params->hold)
        return 0;

    const float excess = smoother->current.gain - smoother->target.gain;
    const float rise = rg_max(1 - events->previous_brightness / (events->brightness + RG_TINY), 0);
    const float in_fade =
        excess > 0 ? rg_min(FADE_IN_RETREAT * rise * (1 + smoother->current.gain) / excess, 1) : 0;
    const float pace =
        rg_lerp(rg_lag(params->elapsed, params->smoothing), in_fade, fabsf(events->trend));

    return rg_lerp(pace, 1, events->cut);
}

/* Moves the current grade, and returns the stages in which it differs from the identity. */
RG_INLINE unsigned smoother_follow(RgSmoother *smoother, const RgEvents *events, float pace)
{
    float *current = (float *)&smoother->current;
    const float *target = (const float *)&smoother->target;

    team_sync();
    RG_INDEPENDENT
    TEAM_FOR (i, (int)(sizeof(RgSmoothed) / sizeof(float))) {
        const float value = rg_lerp(current[i], target[i], pace);
        current[i] = fabsf(value - target[i]) < SETTLED * (float)(pace > 0) ? target[i] : value;
    }
    team_sync();
    /* A flat frame stays flat, because the field shrinks to its centre. */
    UNROLLED_FOR (axis, team_leads() ? 2 : 0)
        smoother->current.placed.zoom[axis] =
            events->detail / (1 - 2 * smoother->current.bars.share[axis]);
    return rg_grade_stages(&smoother->current.placed.grade);
}
