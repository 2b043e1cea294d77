/* What the light is doing. A retouch mends the light, so it must tell these apart, which the scene
 * analysis need not:
 *
 *   a jump      the same picture in other light. That is no new shot, so a flash stays a flash
 *   flicker     the light swings back and forth: mains hum, or a strobe. That is no fade
 *   a local one part of the picture is lit up and the rest is as it was, as by a headlight. It is
 *               ignored unless it stays
 *   unrest      the light has changed, or the camera has turned to another view. Like a camera's
 *               own exposure the grade then follows until it has arrived, and otherwise rests */
#pragma once

#include "scene.h"

#define REVERSAL_SECONDS 0.7f          /* over which reversals of the light are counted */
#define FLICKER_REVERSALS 1.2f, 2.5f   /* a lone flash makes one */
#define PEAK_SECONDS 1.0f              /* over which the brightest frame is remembered */
#define UNREST_SECONDS 2.0f            /* for the grade to arrive, after the last change */
#define LOCAL_LIGHT_SECONDS 2.0f, 3.0f /* after which it is part of the scene */

/* Changes relative to the brightness. A pair is the range of a smooth step. */
#define SWINGING_PATCH 0.012f, 0.03f /* from frame to frame */
#define RELIT_PATCH 0.025f, 0.07f    /* since the grade was made */
#define LOCAL_SPILL 3.0f             /* times as much, for a light that has been seen to be local */
#define LIT_UP_PATCH 0.12f, 0.22f    /* likewise, and enough to burn */
#define RISEN 0.04f, 0.12f           /* of the whole picture, likewise */
#define OTHER_VIEW 0.14f, 0.28f /* of its colour or its balance: more than a hand's drift makes */

/* Shares of the patches that vote. */
#define ONE_WAY_SHARE 0.6f, 0.85f    /* that are brighter, less those that are darker */
#define AS_BEFORE_SHARE 0.04f, 0.12f /* that a local light leaves as they were */
#define FLOODED_SHARE 0.56f, 0.68f   /* that are lit up: what is left may be a caption */
#define DARKER_SHARE 0.03f, 0.1f     /* more than a light, which only adds, would leave darker */

#define ABOVE_BLACK 0.01f, 0.02f
#define NEAR_WHITE 0.8f, 0.9f
#define SAME_EDGES 0.7f, 0.85f /* the correlation of two frames' edges */

typedef struct {
    float swing;         /* the light's last: 1 up, or -1 down */
    float reversals;     /* lately */
    float peak;          /* brightness */
    float local_seconds; /* for which a local light has shone */
    /* From 0 to 1. */
    float flicker, unrest;
    float local; /* how far a local light is being ignored */
    float risen; /* how far the whole picture is brighter than its grade allows for */
} RgLight;

RG_INLINE float signed_step(float now, float before, float low, float high)
{
    const float change = (now - before) / (rg_max(now, before) + DISTANCE_FLOOR);
    return copysignf(rg_smoothstep(fabsf(change), low, high), change);
}

/* The contrast between a patch and its neighbour, which the light's strength hardly changes. */
RG_INLINE float patch_edge(const RgPatches *patches, int patch)
{
    const float own = rg_luma(patches->rgb[patch]),
                next = rg_luma(patches->rgb[(patch + RG_PATCH_SIDE + 1) % RG_PATCHES]);
    return (own - next) / (own + next + RISE_FLOOR);
}

/* Since the last frame: whether the picture is the same, and which way all its light has moved. */
RG_INLINE void light_compare_frames(const RgScene *scene, float *same_picture, float *swing)
{
    enum { LIT, SWUNG, BOTH, NOW, BEFORE, SUMS };
    float sum[SUMS] = {0, 0, 0, 0, 0};

    TEAM_FOR (i, RG_PATCHES) {
        const float luma = rg_luma(scene->now.rgb[i]), previous = rg_luma(scene->previous.rgb[i]);
        const float vote = rg_smoothstep(rg_max(luma, previous), LIT_PATCH);
        const float now = patch_edge(&scene->now, i), before = patch_edge(&scene->previous, i);
        /* The edge of a black bar is in every frame, and says nothing. */
        const float inside = (1 - fabsf(now)) * (1 - fabsf(before));

        sum[LIT] += vote;
        sum[SWUNG] += vote * signed_step(luma, previous, SWINGING_PATCH);
        sum[BOTH] += inside * inside * now * before;
        sum[NOW] += inside * inside * now * now;
        sum[BEFORE] += inside * inside * before * before;
    }
    team_sum(sum, SUMS);
    *same_picture = rg_smoothstep(sum[BOTH] / sqrtf(sum[NOW] * sum[BEFORE] + RG_TINY), SAME_EDGES);
    *swing = sum[SWUNG] / rg_max(sum[LIT], LEAST_VOTERS);
}

/* Against the picture that the grade was made for. Each is from 0 to 1. */
typedef struct {
    float relit, other_view, risen;
    float partly; /* much of the picture is about as it was, and none of it is darker */
} LightChange;

RG_INLINE LightChange light_compare_graded(const RgScene *scene, float brightness, float tolerance)
{
    enum { LIT, BRIGHTER, DARKER, LIT_UP, AS_BEFORE, ACROSS, DOWN, RED, GREEN, BLUE, SUMS };
    float sum[SUMS] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, shift = 0;

    TEAM_FOR (i, RG_PATCHES) {
        const float *now = scene->now.rgb[i], *graded = scene->graded.rgb[i];
        const float luma = rg_luma(now), before = rg_luma(graded);
        const float vote = rg_smoothstep(rg_max(luma, before), LIT_PATCH);
        const float step = signed_step(luma, before, RELIT_PATCH);

        sum[LIT] += vote;
        sum[BRIGHTER] += vote * rg_max(step, 0);
        sum[DARKER] += vote * rg_max(-step, 0);
        sum[LIT_UP] += vote * rg_max(signed_step(luma, before, LIT_UP_PATCH), 0);
        /* Black and white look the same in any light. */
        sum[AS_BEFORE] +=
            rg_smoothstep(before, ABOVE_BLACK) * (1 - rg_smoothstep(before, NEAR_WHITE)) *
            (1 - rg_smoothstep(colour_distance(now, graded, 1) / tolerance, RELIT_PATCH));
        sum[ACROSS] += (luma - before) * (i % RG_PATCH_SIDE < RG_PATCH_SIDE / 2 ? -1.0f : 1.0f);
        sum[DOWN] += (luma - before) * (i < RG_PATCHES / 2 ? -1.0f : 1.0f);
        UNROLLED_FOR (c, 3)
            sum[RED + c] += now[c] - graded[c];
    }
    team_sum(sum, SUMS);
    UNROLLED_FOR (i, SUMS - ACROSS)
        shift = rg_max(shift, fabsf(sum[ACROSS + i]));

    const float voters = rg_max(sum[LIT], LEAST_VOTERS),
                all = RG_PATCHES * (brightness + RISE_FLOOR);
    const LightChange change = {
        rg_smoothstep(fabsf(sum[BRIGHTER] - sum[DARKER]) / voters, ONE_WAY_SHARE),
        rg_smoothstep(shift / all, OTHER_VIEW),
        rg_smoothstep(rg_luma(sum + RED) / all, RISEN),
        rg_smoothstep(sum[AS_BEFORE] / voters, AS_BEFORE_SHARE) *
            (1 - rg_smoothstep(sum[DARKER] / voters, DARKER_SHARE)) *
            (1 - rg_smoothstep(sum[LIT_UP] / voters, FLOODED_SHARE)),
    };
    return change;
}

RG_INLINE void light_track_flicker(RgLight *light, float swing, float same_picture,
                                   float brightness, float elapsed)
{
    const float clear = rg_smoothstep(fabsf(swing), ONE_WAY_SHARE) * same_picture;

    light->reversals = light->reversals * (1 - rg_lag(elapsed, REVERSAL_SECONDS)) +
                       clear * rg_max(-light->swing * copysignf(1, swing), 0);
    light->swing = rg_lerp(light->swing * (1 - rg_lag(elapsed, 4 * REVERSAL_SECONDS)),
                           copysignf(1, swing), clear);
    light->flicker = rg_smoothstep(light->reversals, FLICKER_REVERSALS);
    light->peak =
        rg_max(rg_lerp(light->peak, brightness, rg_lag(elapsed, PEAK_SECONDS)), brightness);
}

/* Takes in the scene's latest frame, which is not its first, and amends `events` to what a retouch
 * should act on. Every member of the team gets the same results. */
RG_INLINE RgLight light_update(RgLight light, const RgScene *scene, RgEvents *events, float elapsed)
{
    const LightChange change =
        light_compare_graded(scene, events->brightness, rg_lerp(1, LOCAL_SPILL, light.local));
    /* While most of the picture is rising, no light counts as local that did not already. */
    const float local = change.risen * change.partly * rg_clamp(1 - events->trend, light.local, 1);
    float same_picture = 0, swing = 0;

    light_compare_frames(scene, &same_picture, &swing);
    light_track_flicker(&light, swing, same_picture, events->brightness, elapsed);
    light.local_seconds = local > 0 ? light.local_seconds + elapsed : 0;
    light.local = local * (1 - rg_smoothstep(light.local_seconds, LOCAL_LIGHT_SECONDS));
    light.risen = change.risen * (1 - light.local) * events->novelty;

    events->cut *= (1 - same_picture) * (1 - light.local);
    events->trend *= 1 - light.flicker;
    events->novelty = rg_max(events->novelty * (1 - light.local), events->cut);
    events->flash_ends &= light.flicker == 0;
    light.unrest = rg_max(rg_max(change.relit, change.other_view) * (1 - light.local),
                          light.unrest - elapsed / UNREST_SECONDS) *
                   (1 - events->cut);
    light.reversals *= 1 - events->cut;
    return light;
}
