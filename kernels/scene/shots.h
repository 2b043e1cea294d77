/* The grades of the last few shots. A dialogue cuts back and forth, and each side must look as it
 * did, which a fresh prediction from one frame does not ensure. */
#pragma once

#include "smoother.h"

constexpr int RG_SHOTS = 4;

#define OTHER_SHOT_SHARE 0.35f, 0.6f /* of the patches, that differ from a shot's last frame */

typedef struct {
    RgPatches last_frame;
    RgSmoothed grade;
} RgShot;

typedef struct {
    RgShot shot[RG_SHOTS];
    int count; /* that were ever kept */
} RgShots;

RG_INLINE void shots_keep(RgShots *shots, const RgPatches *last_frame, const RgSmoothed *grade)
{
    RgShot *shot = &shots->shot[shots->count % RG_SHOTS];

    team_copy(&shot->last_frame, last_frame, sizeof *last_frame);
    team_copy(&shot->grade, grade, sizeof *grade);
    if (team_leads())
        shots->count++;
    team_sync();
}

RG_INLINE float shot_likeness(const RgShot *shot, const RgPatches *now)
{
    float sums[2] = {0, 0};

    TEAM_FOR (i, RG_PATCHES) {
        const float *own = now->rgb[i], *kept = shot->last_frame.rgb[i];
        const float vote = rg_smoothstep(rg_max(rg_luma(own), rg_luma(kept)), LIT_PATCH);
        sums[0] += vote;
        sums[1] += vote * rg_smoothstep(colour_distance(own, kept, 1), CHANGED_PATCH);
    }
    team_sum(sums, 2);
    return sums[0] < LEAST_VOTERS ? 0 : 1 - rg_smoothstep(sums[1] / sums[0], OTHER_SHOT_SHARE);
}

/* Mixes in the grades of the shots that the scene now looks like, the latest last. */
RG_INLINE void shots_recall(const RgShots *shots, RgScene *scene, RgSmoothed *grade)
{
    for (int i = shots->count - rg_min_int(shots->count, RG_SHOTS); i < shots->count; i++) {
        const RgShot *shot = &shots->shot[i % RG_SHOTS];
        const float likeness = shot_likeness(shot, &scene->now);

        team_mix(grade, &shot->grade, sizeof *grade, likeness);
        team_mix(&scene->graded, &shot->last_frame, sizeof scene->graded, likeness);
    }
}
