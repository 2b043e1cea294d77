/* Which look a clip has. A look lasts, so the predictions are pooled over time and across cuts: the
 * pool is a weighted mean of their log probabilities.
 *
 *   pooling     each prediction joins the pool, by its weight times its top probability squared
 *   challenged  the last prediction ruled the pool's leader out, and was set aside. If the next
 *               one does too, the pool starts afresh from it; otherwise pooling goes on */
#pragma once

#include "../scene/scene.h"
#include "cair.h"

#define INDEPENDENT_SECONDS 0.2f /* predictions closer together than this share one weight */
/* Predictions closer together than this are passed over, and their time goes to the next. So at any
 * frame rate one can have the weight to contradict the pool, and a challenge lasts as long. */
#define LEAST_SECONDS 0.03f

#define LEAST_LOG_PROBABILITY (-9.0f) /* so that no single frame can rule a class out for good */
#define MOST_EVIDENCE 10.0f /* in decisive frames; more would make the pool slow to turn */
#define HINT_EVIDENCE (MOST_EVIDENCE / 3)
#define LEAST_SHARE 0.03f /* of the likeliest look's probability, for a class to be mixed in */

/* A prediction of this weight contradicts the pool if it gives the leader less than one of these
 * probabilities: the first if it is sure of another class, and else the second. */
#define CONTRADICTING_WEIGHT 0.1f
#define SURE 0.6f
#define RULED_OUT_IF_SURE 0.01f
#define RULED_OUT 0.001f

/* The range of the log odds of a look across which undoing sets in, and how much lower it lies once
 * it has. Harming clean footage is worse than missing a faint look. */
#define ENGAGE_RANGE 2.4f, 2.85f
#define HYSTERESIS 2.0f
#define RELUCTANCE 1.5f /* how much higher it lies once the clip has passed for clean ... */
#define RELUCTANCE_EVIDENCE 1, 3 /* ... for this many decisive frames */
/* A look that can only be guessed at may well be the photographer's own. */
#define UNKNOWN_TRUST 0.35f
#define LOG_FLOOR 1e-9f /* keeps a logarithm finite */

typedef struct {
    float mass;        /* of the pool, in decisive frames */
    float passed_over; /* seconds, of predictions that came too soon */
    int leader;        /* the likeliest class */
    bool guessed;      /* a prediction has been pooled, and not a hint alone */
    bool challenged;   /* the last prediction contradicted it */
    float amount;      /* how much of the inverse is applied */
} RgDecision;

typedef struct {
    float log_probability[CAIR_MAX_CLASSES];
    CairGuess guess;
    RgDecision decision;
} RgEvidence;

RG_INLINE int likeliest(const float *probability, int first, int classes)
{
    float highest = -INFINITY;
    int best = first;

    for (int i = first; i < classes; i++) {
        best = probability[i] > highest ? i : best;
        highest = rg_max(highest, probability[i]);
    }
    return best;
}

/* `probability` is shared by the team. */
RG_INLINE void softmax(float *probability, const float *logits, int classes)
{
    float sum = 0;

    if (classes <= CAIR_FIRST_LOOK)
        __builtin_unreachable(); /* every model knows a look */
    TEAM_FOR (i, classes)
        probability[i] = logits[i];
    team_sync();
    const float highest = probability[likeliest(probability, 0, classes)];
    TEAM_FOR (i, classes)
        sum += expf(probability[i] - highest);
    team_sum(&sum, 1);
    TEAM_FOR (i, classes)
        probability[i] = expf(probability[i] - highest) / sum;
    team_sync();
}

/* Starts the pool as if a few frames had been sure of a class. */
RG_INLINE void evidence_seed(RgEvidence *evidence, RgDecision *decision, int classes, int which)
{
    decision->mass = HINT_EVIDENCE;
    decision->leader = which;
    TEAM_FOR (i, classes)
        evidence->log_probability[i] = i == which ? 0 : LEAST_LOG_PROBABILITY;
}

/* How much a prediction counts. A still picture is no new evidence, however long it lasts. */
RG_INLINE float evidence_weight(RgDecision *decision, float since_prediction,
                                const RgEvents *events)
{
    const float seconds = decision->passed_over + since_prediction;
    const float independence = rg_max(rg_min(seconds / INDEPENDENT_SECONDS, 1), events->cut);

    decision->passed_over = seconds < LEAST_SECONDS && events->cut == 0 ? seconds : 0;
    return events->novelty * (1 - fabsf(events->trend)) * events->detail * independence;
}

/* Pools one prediction, which counts for `weight`. Returns its share of the pool: 1 if it starts
 * afresh. */
RG_INLINE float evidence_add(RgEvidence *evidence, RgDecision *decision, const float *output,
                             int classes, float weight)
{
    TEAM_SHARED float probability[CAIR_MAX_CLASSES];

    if (decision->passed_over > 0)
        return 0;
    softmax(probability, cair_logits(output), classes);
    const int best = likeliest(probability, 0, classes);
    /* Were a frame that rules the leader out pooled with it, a third class might come to lead. */
    const float least = probability[best] > SURE ? RULED_OUT_IF_SURE : RULED_OUT;
    const bool contradicts = decision->mass > 0 && weight > CONTRADICTING_WEIGHT &&
                             probability[decision->leader] < least;
    const bool confirmed = contradicts && decision->challenged;

    decision->challenged = contradicts && !confirmed;
    if (decision->challenged || weight <= 0)
        return 0;
    if (confirmed)
        decision->mass = decision->amount = 0;

    const float added = weight * probability[best] * probability[best];
    const float share = added / (decision->mass + added);
    const float guess_share = decision->guessed ? share : 1;
    decision->guessed = true;
    decision->mass = rg_min(decision->mass + added, MOST_EVIDENCE);
    TEAM_FOR (i, classes)
        evidence->log_probability[i] =
            rg_lerp(evidence->log_probability[i],
                    rg_max(logf(probability[i] + LOG_FLOOR), LEAST_LOG_PROBABILITY), share);
    TEAM_FOR (i, CAIR_GUESS_VALUES) {
        float *guess = (float *)&evidence->guess + i;
        *guess = rg_lerp(*guess, output[i], guess_share);
    }
    team_sync();
    return share;
}

/* Adds the inverse that the pool calls for to a grade. Returns the class that it goes by. */
RG_INLINE int evidence_grade(const RgEvidence *evidence, RgDecision *decision, RgGrade *grade,
                             const CairLook *looks, int classes, float eagerness, float *confidence)
{
    TEAM_SHARED float probability[CAIR_MAX_CLASSES];

    softmax(probability, evidence->log_probability, classes);
    const float none = decision->mass > 0 ? probability[CAIR_NONE] : 1;
    const float any_look = rg_max(1 - none - (1 - UNKNOWN_TRUST) * probability[CAIR_UNKNOWN], 0);
    const float habit = decision->amount == 1 ? HYSTERESIS
                        : decision->amount == 0
                            ? -RELUCTANCE * rg_smoothstep(decision->mass, RELUCTANCE_EVIDENCE)
                            : 0;
    const float odds = logf(any_look + LOG_FLOOR) - logf(none + LOG_FLOOR) + habit + eagerness;
    const int look = likeliest(probability, CAIR_UNKNOWN, classes);
    float mixed = 0;

    decision->leader = likeliest(probability, 0, classes);
    decision->amount = rg_smoothstep(odds, ENGAGE_RANGE);
    *confidence = decision->amount > 0 ? probability[look] : none;
    if (decision->amount == 0)
        return CAIR_NONE;

    const float least = LEAST_SHARE * probability[look];
    for (int i = CAIR_UNKNOWN; i < classes; i++)
        mixed += rg_max(probability[i] - least, 0);
    for (int i = CAIR_UNKNOWN; i < classes; i++)
        if (probability[i] > least)
            cair_add(grade, looks, &evidence->guess, i,
                     decision->amount * (probability[i] - least) / mixed);
    return look;
}
