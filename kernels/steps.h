/* The two steps that join the scene analysis, the heads and the smoother.
 *
 *   analysis_observe   every frame. It may ask for a prediction, and then:
 *   analysis_update    takes the predictor's output in */
#pragma once

#include "analysis.h"
#include "retouch.h"

/* Moves the current grade, and hands it to the renderer. */
RG_INLINE void analysis_follow(RgAnalysis *analysis, const RgFrameParams *params,
                               const RgEvents *events, float pace)
{
    RgSmoother *smoother = &analysis->state.smoother;
    RgPlacedGrade *current = &smoother->current.placed, *shown = &analysis->shown;

    smoother_follow(smoother, params, pace);
    if (params->retouches && !params->hold)
        retouch_bound(analysis);
    UNROLLED_FOR (axis, team_leads() ? 2 : 0) {
        current->zoom[axis] = 1 / (1 - 2 * smoother->current.bars.share[axis]);
        /* A flat frame stays flat, because the field shrinks to its centre. */
        shown->zoom[axis] = events->detail * current->zoom[axis];
    }
    team_copy(&shown->grade, &current->grade, sizeof shown->grade);
    rg_controls_fold(&shown->grade, &params->controls);
    const unsigned stages = rg_grade_stages(&shown->grade);
    if (team_leads())
        analysis->status.stages = stages;
}

RG_INLINE void analysis_observe(RgAnalysis *analysis, const RgFrameParams *params)
{
    const size_t kept = offsetof(RgAnalysis, scene);
    RgSmoother *smoother = &analysis->state.smoother;

    if (params->first)
        team_copy((char *)analysis + kept, NULL, sizeof *analysis - kept);
    RgEvents events =
        scene_update(&analysis->scene, &analysis->thumbnails.whole, params->elapsed, params->first);
    RgLight light = analysis->light;
    const float cut = params->first ? 0 : events.cut;

    if (params->retouches && !params->first)
        light = light_update(light, &analysis->scene, &events, params->elapsed);
    const bool adapts = !params->hold && params->forced_class < 0;
    const bool predicts = params->due || (adapts && events.cut > 0);

    if (events.flash_may_start)
        team_copy(&analysis->before_flash, &analysis->state, sizeof analysis->state);
    if (events.flash_ends && adapts)
        team_copy(&analysis->state, &analysis->before_flash, sizeof analysis->state);
    if (params->retouches && adapts)
        retouch_forget_at_black(analysis, &events);
    team_sync();
    if (team_leads()) {
        analysis->params = *params;
        analysis->events = events;
        analysis->light = light;
        analysis->status.predicts = predicts;
        analysis->status.cut = cut;
        analysis->status.repeats = events.repeats;
        analysis->status.fade =
            fabsf(events.trend) * (events.brightness / (events.previous_brightness + RG_TINY) - 1);
    }
    /* A named look is predicted only once, but its vignette must follow the bars. */
    if (params->forced_class >= 0)
        smoother_aim_bars(smoother, rg_bars_find(&analysis->thumbnails.whole), 1);
    if (!predicts)
        analysis_follow(analysis, params, &events, smoother_pace(smoother, params, &events));
}

/* The inverse of a look. It stems from all the evidence so far, and so replaces the target. Returns
 * whether it replaces the current grade too. */
RG_INLINE bool predict_look(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
                            const RgMemory *network, const RgEvents *events)
{
    const CairLook *looks = (const CairLook *)(network->weights + heads->looks);
    const RgFrameParams *params = &analysis->params;
    RgEvidence *evidence = &analysis->state.evidence;
    RgDecision decision = evidence->decision;
    const float weight = evidence_weight(&decision, params->since_prediction, events);
    int look_class = params->forced_class;
    float share = 1, confidence = 1;

    grade_clear(grade);
    if (look_class >= 0) {
        const CairGuess full_strength = {0, {{0}}, {0}, 0};
        cair_add(grade, looks, &full_strength, look_class, 1);
    } else {
        if (params->first && params->hinted_class >= 0)
            evidence_seed(evidence, &decision, heads->classes, params->hinted_class);
        share = evidence_add(evidence, &decision, network->values + heads->output, heads->classes,
                             weight);
        look_class = evidence_grade(evidence, &decision, grade, looks, heads->classes,
                                    params->eagerness, &confidence);
    }
    team_sync();
    grade_pin_black(grade);
    grade_clear_if_wild(grade);
    if (team_leads()) {
        evidence->decision = decision;
        analysis->status.hurry = decision.challenged;
        analysis->status.look_class = look_class;
        analysis->status.confidence = confidence;
    }
    smoother_aim_bars(&analysis->state.smoother, analysis->thumbnails.bars, 1);
    smoother_aim(&analysis->state.smoother, grade, params->orientation, 1);
    team_mix(&analysis->scene.graded, &analysis->scene.now, sizeof(RgPatches),
             params->first ? 1
             : share > 0   ? weight
                           : 0);
    return share == 1;
}

RG_INLINE void analysis_update(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    const RgFrameParams params = analysis->params;
    const RgEvents events = analysis->events;
    const bool sane = all_sane(network->values + heads->output, heads->outputs);
    bool at_once = false;
    TEAM_SHARED RgGrade grade;

    if (sane && heads->kind == RG_HEADS_CAIR)
        at_once = predict_look(&grade, analysis, heads, network, &events);
    else if (sane)
        retouch_predict(&grade, analysis, heads, network, &events);
    analysis_follow(analysis, &params, &events,
                    at_once ? 1 : smoother_pace(&analysis->state.smoother, &params, &events));
    /* The end of a flash must not bring back the grade of the old settings. */
    if (params.insist)
        team_copy(&analysis->before_flash, &analysis->state, sizeof analysis->state);
}
