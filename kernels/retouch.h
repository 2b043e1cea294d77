/* The part of steps.h that is for a retouch: an enhancer's grade, or one fitted to a paper's
 * network. Each prediction stands by itself, unlike the evidence of a look. */
#pragma once

#include "analysis.h"
#include "heads/predict.h"

#define GATE_SPEEDUP 3.0f    /* how much sooner than the grade an enhancer's gate follows */
#define FAST_TRACKING 0.012f /* a mean change of the field that calls for more predictions */

/* What comes after black may be any scene, and dropping the grade on black does not show. */
RG_INLINE void retouch_forget_at_black(RgAnalysis *analysis, const RgEvents *events)
{
    if (events->cut > 0 || events->detail > 0 || events->brightness >= BLACK_FRAME)
        return;
    team_copy(&analysis->state, NULL, sizeof analysis->state);
    team_copy(&analysis->scene.graded, NULL, sizeof analysis->scene.graded);
}

/* On every frame: rising light must not burn, and a blend of grades must not lift black bars. */
RG_INLINE void retouch_bound(RgAnalysis *analysis)
{
    RgSmoother *smoother = &analysis->state.smoother;
    const float risen = analysis->light.risen;

    if (risen > 0)
        smoother_limit(smoother, &analysis->thumbnails.whole, risen);
    if (rg_has_bars(smoother->target.bars))
        grade_pin_black(&smoother->current.placed.grade);
}

/* The predicted grade, with the gate open by `amount`. */
RG_INLINE GradeEffect retouch_grade(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
                                    const RgMemory *network, float amount)
{
    const RgThumbnails *thumbnails = &analysis->thumbnails;
    const RgFrameParams *params = &analysis->params;
    const GradeEffect effect =
        heads->kind == RG_HEADS_FITTED
            ? grade_from_fit(grade, network->values + heads->output, thumbnails, params)
            : grade_from_lpf(grade, &analysis->named, amount, heads, network, thumbnails, params);

    return grade_clear_if_wild(grade)
               ? grade_effect(grade, view_picture(thumbnails), params->orientation)
               : effect;
}

/* Lets a dense field follow what has moved, unless it is the light or the gate that has changed.
 * Returns whether the next prediction should come soon. */
RG_INLINE bool retouch_track(const RgGrade *grade, RgAnalysis *analysis, const RgEvents *events,
                             float gate_change)
{
    const RgLight *light = &analysis->light;
    const float weight = events->detail * (1 - fabsf(events->trend)) * (1 - light->flicker) *
                         (1 - light->risen) * (1 - fabsf(gate_change));

    return events->cut == 0 &&
           tracking_follow(&analysis->state.tracking, &analysis->state.smoother,
                           &analysis->scene.now, grade, analysis->thumbnails.bars,
                           analysis->params.orientation, weight) > FAST_TRACKING;
}

/* Takes a prediction into the smoother's target. `grade` is room to work in. */
RG_INLINE void retouch_predict(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
                               const RgMemory *network, const RgEvents *events)
{
    const RgFrameParams *params = &analysis->params;
    const RgLight *light = &analysis->light;
    RgSmoother *smoother = &analysis->state.smoother;
    RgSmoothed *target = &smoother->target;
    const bool new_shot = !params->first && events->cut > CLEAR_CUT;
    const float gate = heads->kind == RG_HEADS_FITTED
                           ? 1
                           : lpf_gate(heads, network->values + heads->output, params);
    const float amount =
        settle(target->amount, gate,
               rg_min(GATE_SPEEDUP * smoother_weight(params, events, light, true), 1));
    const GradeEffect effect = retouch_grade(grade, analysis, heads, network, amount);
    const float gain = (effect_gain(effect) - 1) * events->detail;
    const float weight = smoother_weight(params, events, light, gain < smoother->current.gain);

    /* A flat frame says nothing, and after a cut it is left as it is. */
    if (events->detail < 1)
        grade_scale(grade, events->detail);
    if (new_shot)
        shots_keep(&analysis->shots, &analysis->scene.previous, target);
    const bool moves_fast =
        heads->dense && retouch_track(grade, analysis, events, amount - target->amount);
    team_sync();
    if (team_leads()) {
        target->gain = rg_lerp(target->gain, gain, weight);
        target->level = rg_lerp(target->level, effect.after, weight);
        target->burn = rg_lerp(target->burn, effect.burn, weight);
        target->amount = amount;
        analysis->status.hurry = moves_fast || light->flicker > 0;
        if (params->insist) /* the grades that were kept are for other settings */
            analysis->shots.count = 0;
    }
    smoother_aim_bars(smoother, analysis->thumbnails.bars, weight);
    smoother_aim(smoother, grade, params->orientation, weight);
    team_mix(&analysis->scene.graded, &analysis->scene.now, sizeof(RgPatches), weight);
    team_mix(&analysis->state.tracking.seen, &analysis->scene.now, sizeof(RgPatches), weight);
    if (new_shot)
        shots_recall(&analysis->shots, &analysis->scene, target);
}
