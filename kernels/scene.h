/* What happened in the picture since the last frame: a cut, a fade, or nothing worth a new grade.
 *
 * Every measure is a share of the picture, never a mean over it, so that a logo, a subtitle or a
 * passer-by counts for no more than its area however bright it is. */
#pragma once

#include "thumbnail.h"

enum {
    RG_PATCH = 4,
    RG_PATCH_SIDE = RG_THUMB / RG_PATCH,
    RG_PATCHES = RG_PATCH_SIDE * RG_PATCH_SIDE
};

#define TREND_SECONDS 0.12f /* over which a fade is told from noise */
#define MOTION_SECONDS 0.3f /* over which a cut is told from motion */
#define FLASH_SECONDS 0.5f  /* within which a scene that comes back was only interrupted */

typedef struct {
    float rgb[RG_PATCHES][3];
} RgPatches;

/* All from 0 to 1, unless they say otherwise. */
typedef struct {
    float cut;
    float trend;   /* from -1, fading out, to 1, fading in */
    float novelty; /* how far the picture is from the one that the grade was made for */
    float detail;  /* 0 for a flat frame, which tells nothing */
    float motion;
    float brightness, previous_brightness;
    float since_jolt; /* seconds */
    bool leaves;      /* this frame may be the start of a flash */
    bool returns;     /* and this one is the end of it */
} RgEvents;

typedef struct {
    RgPatches now, previous;
    RgPatches graded;      /* what the grade was made for */
    RgPatches before_jolt; /* to recognise the end of a flash */
    float recent_luma[RG_PATCHES];
    RgEvents events;
} RgScene;

/* The share of the way that a first-order lag covers in `elapsed` seconds. */
RG_INLINE float rg_lag(float elapsed, float seconds)
{
    return 1 - expf(-elapsed / seconds);
}

RG_INLINE void scene_pool(RgPatches *patches, const RgThumbnail *thumbnail)
{
    TEAM_FOR (i, RG_PATCHES * 3) {
        const int patch = i / 3;
        const int corner = (patch / RG_PATCH_SIDE * RG_THUMB + patch % RG_PATCH_SIDE) * RG_PATCH;
        float sum = 0;
        UNROLLED_FOR (cell, RG_PATCH * RG_PATCH)
            sum += thumbnail->rgb[corner + cell / RG_PATCH * RG_THUMB + cell % RG_PATCH][i % 3];
        patches->rgb[patch][i % 3] = sum / (RG_PATCH * RG_PATCH);
    }
    team_sync();
}

/* How far colour `a` is from `gain` times `b`, relative to their brightness. */
RG_INLINE float colour_distance(const float a[3], const float b[3], float gain)
{
    float farthest = 0;
    UNROLLED_FOR (c, 3)
        farthest = rg_max(farthest, fabsf(a[c] - gain * b[c]));
    return farthest / (rg_max(rg_luma(a), gain * rg_luma(b)) + 0.04f);
}

enum { LIVE, CHANGED, RESHAPED, RISING, NOVEL, UNLIKE_BEFORE, SCENE_SHARES };

/* The shares of the picture that differ from what came before. Black has no vote, nor have bars. */
RG_INLINE void scene_compare(RgScene *scene, float elapsed, float gain, float share[SCENE_SHARES])
{
    const float catch_up = rg_lag(elapsed, TREND_SECONDS);

    UNROLLED_FOR (i, SCENE_SHARES)
        share[i] = 0;
    RG_INDEPENDENT
    TEAM_FOR (i, RG_PATCHES) {
        const float *now = scene->now.rgb[i], *previous = scene->previous.rgb[i];
        const float luma = rg_luma(now), recent = rg_lerp(scene->recent_luma[i], luma, catch_up);
        const float live = rg_band(rg_max(luma, rg_luma(previous)), 0.002f, 0.012f);
        const float rise = (luma - recent) / (recent + 0.02f);

        scene->recent_luma[i] = recent;
        share[LIVE] += live;
        share[CHANGED] += live * rg_band(colour_distance(now, previous, 1), 0.08f, 0.2f);
        share[RESHAPED] += live * rg_band(colour_distance(now, previous, gain), 0.08f, 0.2f);
        share[RISING] += live * copysignf(rg_band(fabsf(rise), 0.004f, 0.016f), rise);
        share[NOVEL] += live * rg_band(colour_distance(now, scene->graded.rgb[i], 1), 0.01f, 0.03f);
        share[UNLIKE_BEFORE] +=
            live * rg_band(colour_distance(now, scene->before_jolt.rgb[i], 1), 0.08f, 0.2f);
    }
    team_sum(share, SCENE_SHARES);
    UNROLLED_FOR (i, SCENE_SHARES - 1)
        share[i + 1] /= rg_max(share[LIVE], 4);
}

RG_INLINE float scene_cut(const RgEvents *last, float brightness, const float share[SCENE_SHARES])
{
    const float other_picture =
        rg_band(rg_min(share[CHANGED], share[RESHAPED]) - last->motion, 0.25f, 0.5f);
    const float other_light = rg_band(fabsf(brightness - last->brightness), 0.07f, 0.14f) *
                              rg_band(share[CHANGED], 0.5f, 0.8f) * (1 - fabsf(last->trend));
    /* The first dim frame after black starts a fade in. */
    const float no_fade_in = last->brightness < 0.01f ? rg_band(brightness, 0.1f, 0.2f) : 1;

    return rg_max(other_picture, other_light) * no_fade_in;
}

/* Takes in the next frame. Every member of the team gets the same events. */
RG_INLINE RgEvents scene_watch(RgScene *scene, const RgThumbnail *thumbnail, float elapsed,
                               bool first)
{
    const RgEvents last = scene->events;
    float sums[2] = {0, 0}, share[SCENE_SHARES];
    RgEvents events;

    scene_pool(&scene->now, thumbnail);
    TEAM_FOR (i, RG_PATCHES) {
        sums[0] += rg_luma(scene->now.rgb[i]);
        UNROLLED_FOR (c, 3)
            sums[1] += fabsf(scene->now.rgb[i][c] - scene->now.rgb[(i + 119) % RG_PATCHES][c]);
    }
    team_sum(sums, 2);
    events.brightness = sums[0] / RG_PATCHES;
    events.previous_brightness = last.brightness;
    events.detail = rg_band(sums[1] / (3 * RG_PATCHES) * 255, 0.2f, 0.8f);

    scene_compare(scene, elapsed, events.brightness / (last.brightness + 1e-6f), share);
    events.cut = first ? 1 : scene_cut(&last, events.brightness, share);
    events.returns = !first && last.since_jolt < FLASH_SECONDS && share[CHANGED] > 0.2f &&
                     share[UNLIKE_BEFORE] < 0.4f * share[CHANGED];
    const bool jolts = events.cut > 0 || (share[CHANGED] > last.motion + 0.3f && last.trend == 0);
    events.leaves = !first && jolts && last.since_jolt >= FLASH_SECONDS;
    events.since_jolt = first || events.returns ? FLASH_SECONDS
                        : events.leaves         ? 0
                                                : last.since_jolt + elapsed;
    if (events.returns)
        events.cut = 0;
    const float fresh = events.returns ? 1 : events.cut;
    events.trend =
        copysignf(rg_band(fabsf(share[RISING]), 0.4f, 0.75f), share[RISING]) * (1 - fresh);
    events.novelty = rg_max(rg_band(share[NOVEL], 0.3f, 0.6f), events.cut);
    events.motion = first ? 0
                          : rg_lerp(last.motion, rg_min(share[CHANGED], share[RESHAPED]),
                                    rg_lerp(rg_lag(elapsed, MOTION_SECONDS), 0.05f, fresh));

    TEAM_FOR (i, RG_PATCHES) {
        scene->recent_luma[i] = rg_lerp(scene->recent_luma[i], rg_luma(scene->now.rgb[i]), fresh);
        UNROLLED_FOR (c, 3) {
            if (events.leaves)
                scene->before_jolt.rgb[i][c] = scene->previous.rgb[i][c];
            if (events.returns)
                scene->graded.rgb[i][c] = scene->now.rgb[i][c];
            scene->previous.rgb[i][c] = scene->now.rgb[i][c];
        }
    }
    if (team_leads())
        scene->events = events;
    return events;
}

/* Notes that `weight` of the grade now stems from the present picture. */
RG_INLINE void scene_graded(RgScene *scene, float weight)
{
    TEAM_FOR (i, RG_PATCHES * 3) {
        float *graded = &scene->graded.rgb[i / 3][i % 3];
        *graded = rg_lerp(*graded, scene->now.rgb[i / 3][i % 3], weight);
    }
}
