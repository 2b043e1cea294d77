/* The two steps that join the scene analysis, the heads and the smoother.
 *
 *   analysis_observe   every frame. It may ask for a prediction, and then:
 *   analysis_update    takes the predictor's output in */
#pragma once

#include "analysis.h"
#include "heads/predict.h"

/* Copies `size` bytes, or with no source clears them. */
RG_INLINE void team_copy(void *to, const void *from, size_t size)
{
    TEAM_FOR (i, (int)(size / sizeof(float))) {
        if (from)
            memcpy((float *)to + i, (const float *)from + i, sizeof(float));
        else
            memset((float *)to + i, 0, sizeof(float));
    }
    team_sync();
}

RG_INLINE void analysis_follow(RgAnalysis *analysis, const RgEvents *events, float pace)
{
    const unsigned stages = smoother_follow(&analysis->state.smoother, events, pace);

    if (team_leads())
        analysis->status.stages = stages;
}

RG_INLINE void analysis_observe(RgAnalysis *analysis, const RgFrameParams *params)
{
    const size_t kept = offsetof(RgAnalysis, scene);
    RgSmoother *smoother = &analysis->state.smoother;

    if (params->first)
        team_copy((char *)analysis + kept, NULL, sizeof *analysis - kept);
    const RgEvents events =
        scene_update(&analysis->scene, &analysis->thumbnails.whole, params->elapsed, params->first);
    const bool adapts = !params->hold && params->forced_class < 0;
    const bool predicts = params->due || (adapts && events.cut > 0);

    if (events.flash_may_start)
        team_copy(&analysis->before_flash, &analysis->state, sizeof analysis->state);
    if (events.flash_ends && adapts)
        team_copy(&analysis->state, &analysis->before_flash, sizeof analysis->state);
    if (team_leads()) {
        analysis->params = *params;
        analysis->status.predicts = predicts;
        analysis->status.cut = params->first ? 0 : events.cut;
    }
    /* A named look is predicted only once, but its vignette must follow the bars. */
    if (params->forced_class >= 0)
        smoother_aim_bars(smoother, rg_bars_find(&analysis->thumbnails.whole), 1);
    if (!predicts)
        analysis_follow(analysis, &events, smoother_pace(smoother, params, &events));
}

/* What goes with a predicted grade. */
typedef struct {
    float gain;   /* how many times brighter it makes the picture */
    float weight; /* in the smoother's target */
    float seen;   /* how far the present picture now counts as the one that the grade is for */
    bool at_once; /* it replaces the current grade with no smoothing */
} Prediction;

/* An enhancer's grade, or one fitted to a paper's network. Each stands by itself. */
RG_INLINE Prediction predict_retouch(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
                                     const float *output, const RgEvents *events)
{
    const RgFrameParams *params = &analysis->params;
    const float gain =
        heads->kind == RG_HEADS_FITTED
            ? grade_from_fit(grade, output, &analysis->thumbnails, params)
            : grade_from_lpf(grade, &analysis->named, heads, output, &analysis->thumbnails, params);
    const float weight = smoother_weight(&analysis->state.smoother, params, events, gain);
    const Prediction prediction = {rg_lerp(1, gain, events->detail), weight, weight, false};

    /* A flat frame says nothing, and after a cut it is left as it is. */
    if (events->detail < 1)
        grade_scale(grade, events->detail);
    return prediction;
}

/* The inverse of a look. It stems from all the evidence so far, and so replaces the target. */
RG_INLINE Prediction predict_look(RgGrade *grade, RgAnalysis *analysis, const RgHeads *heads,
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
        look_class = evidence_grade(evidence, &decision, grade, looks, heads->classes, &confidence);
    }
    team_sync();
    grade_pin_black(grade);
    if (team_leads()) {
        evidence->decision = decision;
        analysis->status.hurry = decision.challenged;
        analysis->status.look_class = look_class;
        analysis->status.confidence = confidence;
    }
    const Prediction prediction = {1, 1, share > 0 ? weight : 0, share == 1};
    return prediction;
}

RG_INLINE void analysis_update(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    const RgFrameParams params = analysis->params;
    const RgEvents events = analysis->scene.events;
    const float *output = network->values + heads->output;
    RgSmoother *smoother = &analysis->state.smoother;
    Prediction prediction = {1, 0, 0, false};
    TEAM_SHARED RgGrade grade;

    if (!all_sane(output, heads->outputs))
        grade_clear(&grade);
    else if (heads->kind == RG_HEADS_CAIR)
        prediction = predict_look(&grade, analysis, heads, network, &events);
    else
        prediction = predict_retouch(&grade, analysis, heads, output, &events);
    if (!all_sane(rg_grade_values(&grade), RG_GRADE_VALUES) || !(prediction.gain < RG_MOST_SANE)) {
        grade_clear(&grade);
        prediction.gain = 1;
    }
    if (params.first)
        prediction.weight = prediction.seen = 1;

    smoother_aim_bars(smoother, analysis->thumbnails.bars, prediction.weight);
    smoother_aim(smoother, &grade, params.orientation, prediction.gain, prediction.weight);
    scene_graded(&analysis->scene, prediction.seen);
    analysis_follow(analysis, &events,
                    prediction.at_once ? 1 : smoother_pace(smoother, &params, &events));
}
