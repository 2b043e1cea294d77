/* The smoother: from a prediction now and then to a steady grade for every frame. It knows no
 * model.
 *
 *   at a prediction   target  += weight * (predicted - target)
 *   at every frame    current += pace * (target - current)
 *
 * The weight is the scene's novelty, so a still scene keeps a still grade; a retouch also waits for
 * the light or the view to change. The pace is a
 * first-order lag of `smoothing` seconds; 1 at a cut; and 0 in a fade, which is meant and so is not
 * fought. */
#pragma once

#include "../pixel/job.h"
#include "light.h"
#include "params.h"
#include "view.h"

#define STILL_SLOWDOWN 60.0f   /* how many times slower a still scene's grade adapts */
#define RESTING_SLOWDOWN 30.0f /* likewise, a moving scene's in unchanged light */
#define URGENT_SPEEDUP 8.0f    /* and how many times faster the urgent part arrives */
#define FLICKER_WEIGHT 0.3f    /* of a prediction in flicker, so that the phases are averaged */
#define LIT_PHASE 0.45f, 0.75f /* of the peak: mains hum stays above, and a strobe falls below */
#define SETTLED 2e-4f          /* a twentieth of a level; from here the grade snaps to its target */
/* In a fade in the gain may fall, by this part of the picture's rise. Below 1 the output keeps
 * rising, and still arrives at the right grade. */
#define FADE_IN_RETREAT 0.7f

/* A grade, and what else is smoothed along with it. */
typedef struct {
    RgPlacedGrade placed; /* its zoom is not smoothed, but set for each frame */
    float gain;           /* its effect on the mean brightness, less 1 */
    float level, burn;    /* of the picture that it was made for, once graded: see measure.h */
    float amount;         /* how far an enhancer's gate is open */
    RgBars bars;
} RgSmoothed;

typedef struct {
    RgSmoothed target, current;
    RgSmoothed urgent; /* the part of their difference that follows a moving subject */
} RgSmoother;

/* A lag never quite arrives, and only an exact identity passes frames through. */
RG_INLINE float settle(float from, float to, float share)
{
    const float value = rg_lerp(from, to, share);
    return fabsf(value - to) < SETTLED * (float)(share > 0) ? to : value;
}

/* The weight of a prediction that stands by itself. A fade in lets only one through that
 * `lowers_gain`. */
RG_INLINE float smoother_weight(const RgFrameParams *params, const RgEvents *events,
                                const RgLight *light, bool lowers_gain)
{
    if (params->first || params->insist)
        return 1;

    const float drift =
        (1 - light->local) * rg_lag(params->since_prediction, STILL_SLOWDOWN * params->smoothing);
    const float resting = rg_lag(params->since_prediction, RESTING_SLOWDOWN * params->smoothing);
    const float steady = events->novelty * rg_lerp(resting, 1, rg_min(2 * light->unrest, 1));
    /* A strobe is graded for its flashes, and the dark between them stays dark. */
    const float flickering =
        FLICKER_WEIGHT * rg_smoothstep(events->brightness / (light->peak + RG_TINY), LIT_PHASE);
    const float weight =
        rg_max(rg_lerp(steady, flickering, light->flicker), rg_max(drift, events->cut));

    /* After a fade to a flat frame, the grade waits for the picture to come back. */
    return weight * (events->trend > 0 && lowers_gain ? 1 : 1 - fabsf(events->trend)) *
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
RG_INLINE void smoother_aim(RgSmoother *smoother, RgGrade *grade, unsigned orientation,
                            float weight)
{
    const float *predicted = rg_grade_values(grade);
    RgSmoothed *target = &smoother->target;
    float *values = rg_grade_values(&target->placed.grade);

    TEAM_FOR (i, RG_GLOBAL_VALUES)
        values[i] = settle(values[i], predicted[i], weight);
    TEAM_FOR (i, RG_NODES * 3) {
        int x, y;
        orient(orientation, RG_KNOTS, i / 3, &x, &y);
        float *cubic = target->placed.grade.field[y * RG_KNOTS + x][i % 3];
        const float *wanted = grade->field[i / 3][i % 3];
        UNROLLED_FOR (power, 4)
            cubic[power] = settle(cubic[power], wanted[power], weight);
    }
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

RG_INLINE void smoother_follow(RgSmoother *smoother, const RgFrameParams *params, float pace)
{
    const float urgent_pace =
        params->hold ? pace
                     : rg_max(pace, rg_lag(URGENT_SPEEDUP * params->elapsed, params->smoothing));
    float *current = (float *)&smoother->current, *urgent = (float *)&smoother->urgent;
    const float *target = (const float *)&smoother->target;

    team_sync();
    RG_INDEPENDENT
    TEAM_FOR (i, (int)(sizeof(RgSmoothed) / sizeof(float))) {
        const float left = settle(urgent[i], 0, urgent_pace);
        current[i] = settle(current[i] + (urgent[i] - left), target[i] - left, pace);
        urgent[i] = left;
    }
    team_sync();
}
