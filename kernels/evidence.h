/* Which look a clip has. A look lasts, so what single frames suggest is pooled over time and across
 * cuts; only a confident contradiction, twice in a row, starts afresh. */
#pragma once

#include "cair.h"

#define LEAST_LOG_CHANCE (-9.0f) /* so that no single frame can rule a class out for good */
#define MOST_EVIDENCE 10.0f      /* in decisive frames; more would make the pool slow to turn */
#define LEAST_SHARE 0.03f        /* of a class that is worth mixing in */

/* The band of the log odds of a look across which undoing sets in, and how much lower it lies once
 * it has. Harming clean footage is worse than missing a faint look. */
#define ENGAGE_FROM 2.4f
#define ENGAGE_TO 2.85f
#define HYSTERESIS 2.0f
#define RELUCTANCE 1.5f /* how much higher it lies once the clip has passed for clean a while */
/* A look that can only be guessed at may well be the photographer's own. */
#define UNKNOWN_TRUST 0.35f

typedef struct {
    float mass;
    int leader;      /* the likeliest class */
    bool guessed;    /* a prediction has been pooled, and not a hint alone */
    bool challenged; /* the last prediction contradicted it */
    float amount;    /* how much of the inverse is applied */
} RgVerdict;

typedef struct {
    float log_chance[CAIR_MAX_CLASSES];
    CairGuess guess;
    RgVerdict verdict;
} RgEvidence;

RG_INLINE int likeliest(const float *chance, int first, int classes)
{
    float highest = -INFINITY;
    int best = first;

    for (int i = first; i < classes; i++) {
        best = chance[i] > highest ? i : best;
        highest = rg_max(highest, chance[i]);
    }
    return best;
}

/* `chance` is shared by the team. */
RG_INLINE void softmax(float *chance, const float *logits, int classes)
{
    float sum = 0;

    if (classes <= CAIR_FIRST_LOOK)
        __builtin_unreachable(); /* every model knows a look */
    TEAM_FOR (i, classes)
        chance[i] = logits[i];
    team_sync();
    const float highest = chance[likeliest(chance, 0, classes)];
    TEAM_FOR (i, classes)
        sum += expf(chance[i] - highest);
    team_sum(&sum, 1);
    TEAM_FOR (i, classes)
        chance[i] = expf(chance[i] - highest) / sum;
    team_sync();
}

/* Starts the pool as if a few frames had been sure of a class. */
RG_INLINE void evidence_seed(RgEvidence *evidence, RgVerdict *verdict, int classes, int which)
{
    verdict->mass = MOST_EVIDENCE / 3;
    verdict->leader = which;
    TEAM_FOR (i, classes)
        evidence->log_chance[i] = i == which ? 0 : LEAST_LOG_CHANCE;
}

/* Pools one prediction, which counts for `weight`. Returns its share of the pool: 1 if it starts
 * afresh. */
RG_INLINE float evidence_add(RgEvidence *evidence, RgVerdict *verdict, const float *output,
                             int classes, float weight)
{
    TEAM_SHARED float chance[CAIR_MAX_CLASSES];

    softmax(chance, cair_logits(output), classes);
    const int best = likeliest(chance, 0, classes);
    /* Were a frame that rules the leader out pooled with it, a third class might come to lead. */
    const float least = chance[best] > 0.6f ? 0.01f : 0.001f;
    const bool contradicts = verdict->mass > 0 && weight > 0.1f && chance[verdict->leader] < least;
    const bool confirmed = contradicts && verdict->challenged;

    verdict->challenged = contradicts && !confirmed;
    if (verdict->challenged || weight <= 0)
        return 0;
    if (confirmed)
        verdict->mass = verdict->amount = 0;

    const float added = weight * chance[best] * chance[best];
    const float share = added / (verdict->mass + added);
    const float guess_share = verdict->guessed ? share : 1;
    verdict->guessed = true;
    verdict->mass = rg_min(verdict->mass + added, MOST_EVIDENCE);
    TEAM_FOR (i, classes)
        evidence->log_chance[i] = rg_lerp(evidence->log_chance[i],
                                          rg_max(logf(chance[i] + 1e-9f), LEAST_LOG_CHANCE), share);
    TEAM_FOR (i, CAIR_GUESS_VALUES) {
        float *guess = (float *)&evidence->guess + i;
        *guess = rg_lerp(*guess, output[i], guess_share);
    }
    team_sync();
    return share;
}

/* Adds the inverse that the pool calls for to a grade. Returns the class that it goes by. */
RG_INLINE int evidence_grade(const RgEvidence *evidence, RgVerdict *verdict, RgGrade *grade,
                             const CairLook *looks, int classes, float *confidence)
{
    TEAM_SHARED float chance[CAIR_MAX_CLASSES];

    softmax(chance, evidence->log_chance, classes);
    const float none = verdict->mass > 0 ? chance[CAIR_NONE] : 1;
    const float any_look = rg_max(1 - none - (1 - UNKNOWN_TRUST) * chance[CAIR_UNKNOWN], 0);
    const float habit = verdict->amount == 1   ? HYSTERESIS
                        : verdict->amount == 0 ? -RELUCTANCE * rg_band(verdict->mass, 1, 3)
                                               : 0;
    const float odds = logf(any_look + 1e-9f) - logf(none + 1e-9f) + habit;
    const int look = likeliest(chance, CAIR_UNKNOWN, classes);
    float mixed = 0;

    verdict->leader = likeliest(chance, 0, classes);
    verdict->amount = rg_band(odds, ENGAGE_FROM, ENGAGE_TO);
    *confidence = verdict->amount > 0 ? chance[look] : none;
    if (verdict->amount == 0)
        return CAIR_NONE;

    const float least = LEAST_SHARE * chance[look];
    for (int i = CAIR_UNKNOWN; i < classes; i++)
        mixed += rg_max(chance[i] - least, 0);
    for (int i = CAIR_UNKNOWN; i < classes; i++)
        if (chance[i] > least)
            cair_add(grade, looks, &evidence->guess, i,
                     verdict->amount * (chance[i] - least) / mixed);
    return look;
}
