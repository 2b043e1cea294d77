/* A steady grade from a stream of thumbnails.
 *
 *   steady_watch    every frame; may ask for the network, and then:
 *   steady_prepare  before the network
 *   steady_absorb   after it
 *
 * Predictions move a target, and the grade that is shown follows the target. A prediction counts
 * only as far as the picture has changed, so a still scene keeps a still grade. */
#pragma once

#include "fitted.h"
#include "predict.h"

#define EVIDENCE_SECONDS 0.2f /* predictions closer together than this say nothing new */
#define DRIFT 60.0f           /* how many times slower a still scene's grade adapts */
#define SETTLED 2e-4f         /* a twentieth of a level; from here the grade snaps to its target */

enum { SMOOTHED_VALUES = sizeof(RgSmoothed) / sizeof(float) };

RG_INLINE float *smoothed_values(RgSmoothed *smoothed)
{
    return (float *)smoothed;
}

RG_INLINE void opinion_copy(RgOpinion *to, const RgOpinion *from)
{
    TEAM_FOR (i, (int)(sizeof *to / sizeof(float)))
        memcpy((float *)to + i, (const float *)from + i, sizeof(float));
    team_sync();
}

/* The share of the way to the target that the grade goes on this frame. */
RG_INLINE float steady_pace(const RgAnalysis *analysis, const RgCues *cues, const RgEvents *events)
{
    if (cues->first)
        return 1;
    if (cues->hold)
        return 0;

    /* A fade is meant, so it is not fought: the gain may only fall, and by less than the picture
     * rises, which lets a fade in arrive at the right grade without turning back. */
    const float excess = analysis->opinion.current.gain - analysis->opinion.target.gain;
    const float rise = rg_max(1 - events->previous_brightness / (events->brightness + 1e-6f), 0);
    const float in_fade =
        excess > 0 ? rg_min(0.7f * rise * (1 + analysis->opinion.current.gain) / excess, 1) : 0;
    const float pace =
        rg_lerp(rg_lag(cues->elapsed, cues->smoothing), in_fade, fabsf(events->trend));

    return rg_lerp(pace, 1, events->cut);
}

RG_INLINE void steady_follow(RgAnalysis *analysis, const RgEvents *events, float pace)
{
    float *current = smoothed_values(&analysis->opinion.current);
    const float *target = smoothed_values(&analysis->opinion.target);

    team_sync();
    RG_INDEPENDENT
    TEAM_FOR (i, SMOOTHED_VALUES) {
        const float value = rg_lerp(current[i], target[i], pace);
        current[i] = fabsf(value - target[i]) < SETTLED * (float)(pace > 0) ? target[i] : value;
    }
    team_sync();
    const unsigned stages = rg_grade_stages(&analysis->RG_SHOWN.grade);
    if (!team_leads())
        return;
    /* A flat frame stays flat, because the field shrinks to its centre. */
    UNROLLED_FOR (axis, 2)
        analysis->RG_SHOWN.zoom[axis] =
            events->detail / (1 - 2 * analysis->opinion.current.inset[axis]);
    analysis->status.stages = stages;
}

RG_INLINE void steady_forget(RgAnalysis *analysis)
{
    char *memory = (char *)analysis + offsetof(RgAnalysis, scene);

    TEAM_FOR (i, (int)((sizeof *analysis - offsetof(RgAnalysis, scene)) / sizeof(float)))
        memset((float *)memory + i, 0, sizeof(float));
    team_sync();
}

RG_INLINE void steady_watch(RgAnalysis *analysis, const RgCues *cues)
{
    if (cues->first)
        steady_forget(analysis);

    const RgEvents events =
        scene_watch(&analysis->scene, &analysis->glance.whole, cues->elapsed, cues->first);
    const bool adapts = !cues->hold && cues->forced_class < 0;
    const bool needs_network = cues->due || (adapts && events.cut > 0);

    if (events.leaves)
        opinion_copy(&analysis->before_jolt, &analysis->opinion);
    if (events.returns && adapts)
        opinion_copy(&analysis->opinion, &analysis->before_jolt);
    if (team_leads()) {
        analysis->cues = *cues;
        analysis->status.needs_network = needs_network;
        analysis->status.cut = cues->first ? 0 : events.cut;
    }
    if (!needs_network)
        steady_follow(analysis, &events, steady_pace(analysis, cues, &events));
}

/* Writes `count` cells of the network's input, from `first` on. */
RG_INLINE void steady_prepare(const RgAnalysis *analysis, const RgHeads *heads,
                              const RgMemory *network, int first, int count)
{
    TEAM_FOR (i, count)
        rg_features(network->values + heads->input + (ptrdiff_t)(first + i) * RG_FEATURES,
                    view_cell(&analysis->glance, analysis->cues.orientation, first + i), first + i);
}

/* Moves the target towards the predicted grade, turning that to lie as the frame does. */
RG_INLINE void steady_aim(RgAnalysis *analysis, RgGrade *grade, float gain, float weight)
{
    const float *predicted = rg_grade_values(grade);
    RgSmoothed *target = &analysis->opinion.target;
    float *values = rg_grade_values(&target->placed.grade);

    TEAM_FOR (i, RG_GLOBAL_VALUES)
        values[i] = rg_lerp(values[i], predicted[i], weight);
    TEAM_FOR (i, RG_NODES * 3) {
        int x, y;
        orient(analysis->cues.orientation, RG_KNOTS, i / 3, &x, &y);
        float *cubic = target->placed.grade.field[y * RG_KNOTS + x][i % 3];
        const float *wanted = grade->field[i / 3][i % 3];
        UNROLLED_FOR (power, 4)
            cubic[power] = rg_lerp(cubic[power], wanted[power], weight);
    }
    if (team_leads()) {
        target->gain = rg_lerp(target->gain, gain - 1, weight);
        UNROLLED_FOR (axis, 2)
            target->inset[axis] =
                rg_lerp(target->inset[axis], analysis->glance.bars.share[axis], weight);
    }
    team_sync();
}

RG_INLINE void steady_absorb(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    const RgCues cues = analysis->cues;
    const RgEvents events = analysis->scene.events;
    const float *output = network->values + heads->output;
    const float drift =
        cues.first || cues.insist ? 1 : rg_lag(cues.since_network, DRIFT * cues.smoothing);
    const float steadiness = 1 - fabsf(events.trend);
    float gain = 1, seen = 0, weight = 0;
    bool afresh = false;
    TEAM_SHARED RgGrade predicted;

    if (!all_sane(output, heads->outputs)) {
        grade_clear(&predicted);
    } else if (heads->kind != RG_HEADS_CAIR) {
        gain = heads->kind == RG_HEADS_FITTED
                   ? predict_fitted(&predicted, analysis, output)
                   : predict_lpf(&predicted, analysis, heads, (const LpfOutput *)output);
        const bool fade_in_allows = events.trend > 0 && gain - 1 < analysis->opinion.current.gain;
        weight = seen = rg_max(events.novelty, drift) * (fade_in_allows ? 1 : steadiness);
        /* A flat frame says nothing: after a cut it is left as it is, and after a fade the grade
         * waits for the picture to come back. */
        if (events.detail < 1) {
            grade_scale(&predicted, events.detail);
            gain = rg_lerp(1, gain, events.detail);
            weight = seen = weight * rg_max(events.detail, events.cut);
        }
    } else {
        const float news = rg_max(rg_min(cues.since_network / EVIDENCE_SECONDS, 1), events.cut);
        /* A still picture is no new evidence, however long it lasts. */
        const float counts = events.novelty * steadiness * events.detail;
        const float share = predict_cair(&predicted, analysis, heads, network, counts * news);
        seen = share > 0 ? counts * news : 0;
        afresh = share == 1;
        weight = 1;
    }
    if (!all_sane(rg_grade_values(&predicted), RG_GRADE_VALUES) || !(gain < 1e4f)) {
        grade_clear(&predicted);
        gain = 1;
    }
    steady_aim(analysis, &predicted, gain, cues.first ? 1 : weight);
    scene_graded(&analysis->scene, cues.first ? 1 : seen);
    steady_follow(analysis, &events, afresh ? 1 : steady_pace(analysis, &cues, &events));
}
