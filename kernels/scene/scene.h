/* Scene analysis: what has happened in the picture since the last frame. It knows no network.
 *
 * The thumbnail is pooled into 16x16 patches, and each patch votes. So every measure is a share of
 * the picture's area, and a logo, a subtitle or a passer-by counts for no more than its area
 * however bright it is. Thresholds are smooth steps over a range, so that no result jumps.
 *
 *   cut      max(other picture, other light), where
 *              other picture  the share of patches that changed, even allowing for a change of
 *                             exposure, less the share that recent motion has been changing
 *              other light    the brightness jumped, most patches changed, and it is no fade
 *   trend    the share of patches above their recent brightness, less the share below it: a fade
 *   novelty  the share of patches that differ from the picture that the grade was made for
 *   detail   the mean difference between far-apart patches
 *   repeats  the frame is the last one again, or differs from it far less than that did from its
 * own
 *
 * Flashes take two states. In a steady scene a sudden change may start a flash, and the patches
 * from before it are kept. For the next FLASH_SECONDS, a change back to those ends the flash. */
#pragma once

#include "thumbnail.h"

constexpr int RG_PATCH = 4; /* cells of the thumbnail along a patch's side */
constexpr int RG_PATCH_SIDE = RG_THUMB / RG_PATCH;
constexpr int RG_PATCHES = RG_PATCH_SIDE * RG_PATCH_SIDE;
/* the step to a patch about half the picture away */
constexpr int FAR_PATCH = 7 * RG_PATCH_SIDE + 7;
constexpr int LEAST_VOTERS = 4; /* a few lit patches on black do not speak for the picture */

#define TREND_SECONDS 0.12f /* over which a fade is told from noise */
#define MOTION_SECONDS 0.3f /* over which a cut is told from motion */
#define FLASH_SECONDS 0.5f  /* within which a scene that comes back was only interrupted */

/* Brightness, from 0 to 1. A pair is the range of a smooth step. */
#define LIT_PATCH 0.002f, 0.012f  /* darker patches, such as bars, have no vote */
#define DISTANCE_FLOOR 0.04f      /* added to the divisor, so that noise in shadows stays small */
#define RISE_FLOOR 0.02f          /* likewise */
#define LIGHT_JUMP 0.07f, 0.14f   /* of the mean, in one frame: more than any fade's step */
#define BLACK_FRAME 0.01f         /* a mean below this */
#define CUT_FROM_BLACK 0.1f, 0.2f /* a dimmer frame after black starts a fade in, and is no cut */
#define FLAT_LEVELS 0.2f, 0.8f    /* in 8-bit levels: less detail is only rounding */

/* Changes of a patch, relative to its brightness. */
#define CHANGED_PATCH 0.08f, 0.2f   /* from frame to frame: more than noise or a fade makes */
#define RISING_PATCH 0.004f, 0.016f /* over TREND_SECONDS: even a slow fade shows */
#define NOVEL_PATCH 0.01f, 0.03f    /* since the grade was made: just above noise */

/* Shares of the patches that vote. */
#define CUT_SHARE 0.25f, 0.5f     /* that changed, beyond recent motion */
#define RELIT_SHARE 0.5f, 0.8f    /* that changed along with a jump in brightness */
#define FADE_SHARE 0.4f, 0.75f    /* that move one way */
#define NOVEL_SHARE 0.3f, 0.6f    /* more than a person or a caption covers */
#define FLASH_START_SHARE 0.3f    /* that changed, beyond recent motion */
#define FLASH_END_SHARE 0.2f      /* that changed, ... */
#define FLASH_END_UNLIKENESS 0.4f /* ... with under this part of as many still unlike before */

#define REPEAT_DIFFERENCE 0.1f /* over the last one; a codec does not repeat a frame exactly */

/* A cut hardly counts as motion, or a second cut soon after would be missed. */
#define CUT_MOTION_WEIGHT 0.05f

typedef struct {
    float rgb[RG_PATCHES][3];
} RgPatches;

/* All from 0 to 1, unless they say otherwise. */
typedef struct {
    float cut;
    float trend;   /* from -1, fading out, to 1, fading in */
    float novelty; /* how far the picture is from the one that the grade was made for */
    float detail;  /* 0 for a flat frame, which tells nothing */
    float motion;  /* the share of the picture that has lately been changing in each frame */
    float brightness, previous_brightness;
    float since_flash_start; /* seconds */
    bool flash_may_start, flash_ends;
    float difference; /* of the patches from the last frame's, summed; 0 at a cut */
    bool repeats;
} RgEvents;

typedef struct {
    RgPatches now, previous;
    RgPatches graded;       /* what the grade was made for */
    RgPatches before_flash; /* to recognise its end */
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

RG_INLINE void scene_measure(const RgScene *scene, RgEvents *events)
{
    const RgPatches *patches = &scene->now;
    float sums[3] = {0, 0, 0};

    TEAM_FOR (i, RG_PATCHES) {
        sums[0] += rg_luma(patches->rgb[i]);
        UNROLLED_FOR (c, 3) {
            sums[1] += fabsf(patches->rgb[i][c] - patches->rgb[(i + FAR_PATCH) % RG_PATCHES][c]);
            sums[2] += fabsf(patches->rgb[i][c] - scene->previous.rgb[i][c]);
        }
    }
    team_sum(sums, 3);
    events->difference = sums[2];
    events->brightness = sums[0] / RG_PATCHES;
    events->detail = rg_smoothstep(sums[1] / (3 * RG_PATCHES) * 255, FLAT_LEVELS);
}

/* How far colour `a` is from `gain` times `b`, relative to their brightness. */
RG_INLINE float colour_distance(const float a[3], const float b[3], float gain)
{
    float farthest = 0;
    UNROLLED_FOR (c, 3)
        farthest = rg_max(farthest, fabsf(a[c] - gain * b[c]));
    return farthest / (rg_max(rg_luma(a), gain * rg_luma(b)) + DISTANCE_FLOOR);
}

/* RESHAPED is CHANGED once a change of exposure is allowed for. */
enum { VOTERS, CHANGED, RESHAPED, RISING, NOVEL, UNLIKE_BEFORE_FLASH, SCENE_SHARES };

/* The shares of the picture that differ from what came before. */
RG_INLINE void scene_compare(RgScene *scene, float elapsed, float gain, float share[SCENE_SHARES])
{
    const float catch_up = rg_lag(elapsed, TREND_SECONDS);

    UNROLLED_FOR (i, SCENE_SHARES)
        share[i] = 0;
    RG_INDEPENDENT
    TEAM_FOR (i, RG_PATCHES) {
        const float *now = scene->now.rgb[i], *previous = scene->previous.rgb[i];
        const float luma = rg_luma(now), recent = rg_lerp(scene->recent_luma[i], luma, catch_up);
        const float vote = rg_smoothstep(rg_max(luma, rg_luma(previous)), LIT_PATCH);
        const float rise = (luma - recent) / (recent + RISE_FLOOR);

        scene->recent_luma[i] = recent;
        share[VOTERS] += vote;
        share[CHANGED] += vote * rg_smoothstep(colour_distance(now, previous, 1), CHANGED_PATCH);
        share[RESHAPED] +=
            vote * rg_smoothstep(colour_distance(now, previous, gain), CHANGED_PATCH);
        share[RISING] += vote * copysignf(rg_smoothstep(fabsf(rise), RISING_PATCH), rise);
        share[NOVEL] +=
            vote * rg_smoothstep(colour_distance(now, scene->graded.rgb[i], 1), NOVEL_PATCH);
        share[UNLIKE_BEFORE_FLASH] +=
            vote *
            rg_smoothstep(colour_distance(now, scene->before_flash.rgb[i], 1), CHANGED_PATCH);
    }
    team_sum(share, SCENE_SHARES);
    UNROLLED_FOR (i, SCENE_SHARES - 1)
        share[i + 1] /= rg_max(share[VOTERS], LEAST_VOTERS);
}

RG_INLINE float scene_cut(const RgEvents *last, float brightness, const float share[SCENE_SHARES])
{
    const float other_picture =
        rg_smoothstep(rg_min(share[CHANGED], share[RESHAPED]) - last->motion, CUT_SHARE);
    const float other_light = rg_smoothstep(fabsf(brightness - last->brightness), LIGHT_JUMP) *
                              rg_smoothstep(share[CHANGED], RELIT_SHARE) * (1 - fabsf(last->trend));
    const float no_fade_in =
        last->brightness < BLACK_FRAME ? rg_smoothstep(brightness, CUT_FROM_BLACK) : 1;

    return rg_max(other_picture, other_light) * no_fade_in;
}

/* The end of a flash is no cut. */
RG_INLINE void scene_track_flash(RgEvents *events, const RgEvents *last, float elapsed,
                                 const float share[SCENE_SHARES])
{
    const bool within_flash = last->since_flash_start < FLASH_SECONDS;
    const bool sudden =
        events->cut > 0 || (share[CHANGED] > last->motion + FLASH_START_SHARE && last->trend == 0);

    events->flash_may_start = !within_flash && sudden;
    events->flash_ends = within_flash && share[CHANGED] > FLASH_END_SHARE &&
                         share[UNLIKE_BEFORE_FLASH] < FLASH_END_UNLIKENESS * share[CHANGED];
    events->since_flash_start = events->flash_ends        ? FLASH_SECONDS
                                : events->flash_may_start ? 0
                                                          : last->since_flash_start + elapsed;
    if (events->flash_ends)
        events->cut = 0;
}

/* `fresh` is how far the past has stopped being a guide: 1 at a cut or at the end of a flash. */
RG_INLINE void scene_remember(RgScene *scene, const RgEvents *events, float fresh)
{
    TEAM_FOR (i, RG_PATCHES) {
        scene->recent_luma[i] = rg_lerp(scene->recent_luma[i], rg_luma(scene->now.rgb[i]), fresh);
        UNROLLED_FOR (c, 3) {
            if (events->flash_may_start)
                scene->before_flash.rgb[i][c] = scene->previous.rgb[i][c];
            if (events->flash_ends)
                scene->graded.rgb[i][c] = scene->now.rgb[i][c];
        }
    }
    if (team_leads())
        scene->events = *events;
    team_sync();
}

/* Takes in the next frame; a `first` one counts as a cut. Every member of the team gets the same
 * events. */
RG_INLINE RgEvents scene_update(RgScene *scene, const RgThumbnail *thumbnail, float elapsed,
                                bool first)
{
    const RgEvents last = scene->events;
    RgEvents events = {1, 0, 0, 0, 0, 0, last.brightness, FLASH_SECONDS, false, false};
    float share[SCENE_SHARES];

    team_copy(&scene->previous, &scene->now, sizeof scene->now);
    scene_pool(&scene->now, thumbnail);
    scene_measure(scene, &events);
    scene_compare(scene, elapsed, events.brightness / (last.brightness + RG_TINY), share);
    if (!first) {
        events.cut = scene_cut(&last, events.brightness, share);
        scene_track_flash(&events, &last, elapsed, share);
    }
    const float fresh = events.flash_ends ? 1 : events.cut;
    const float motion_weight = rg_lerp(rg_lag(elapsed, MOTION_SECONDS), CUT_MOTION_WEIGHT, fresh);

    events.trend =
        copysignf(rg_smoothstep(fabsf(share[RISING]), FADE_SHARE), share[RISING]) * (1 - fresh);
    events.repeats = events.difference <= REPEAT_DIFFERENCE * last.difference;
    events.difference *= 1 - fresh;
    events.novelty = rg_max(rg_smoothstep(share[NOVEL], NOVEL_SHARE), events.cut);
    if (!first)
        events.motion =
            rg_lerp(last.motion, rg_min(share[CHANGED], share[RESHAPED]), motion_weight);
    scene_remember(scene, &events, fresh);
    return events;
}
