/* Keeps a dense field on what moves under it.
 *
 * The grade as a whole rests while most of the picture does. But the light on a face must go where
 * the face goes, and at once, or it leaves a trail. So where the picture has changed, the field
 * takes its shape from the prediction. Its mean is left to the smoother, with the global stages
 * that it was predicted to go with. */
#pragma once

#include "smoother.h"

#define TRACKED_TONE 0.3f /* a shaded face, at which a change of the field is measured */

typedef struct {
    RgPatches seen; /* what each part of the field was made for */
} RgTracking;

/* The largest change among the 4x4 patches about a node. */
RG_INLINE float change_about(const float changed[RG_PATCHES], RgBars bars, int x, int y)
{
    const int column =
        (int)(rg_lerp(bars.share[0], 1 - bars.share[0], (float)x / RG_SEGMENTS) * RG_PATCH_SIDE +
              0.5f);
    const int row =
        (int)(rg_lerp(bars.share[1], 1 - bars.share[1], (float)y / RG_SEGMENTS) * RG_PATCH_SIDE +
              0.5f);
    float most = 0;

    UNROLLED_FOR (i, 4 * 4)
        most = rg_max(most,
                      changed[rg_clamp_int(row + i / 4 - 2, 0, RG_PATCH_SIDE - 1) * RG_PATCH_SIDE +
                              rg_clamp_int(column + i % 4 - 2, 0, RG_PATCH_SIDE - 1)]);
    return most;
}

/* Moves the target's field by `weight` towards the shape of a grade for the upright picture.
 * Returns the mean change of a shaded tone. */
RG_INLINE float tracking_follow(RgTracking *tracking, RgSmoother *smoother, const RgPatches *now,
                                const RgGrade *grade, RgBars bars, unsigned orientation,
                                float weight)
{
    TEAM_SHARED float changed[RG_PATCHES];
    RgGrade *target = &smoother->target.placed.grade;
    float mean[3 * 4], moved = 0;

    TEAM_FOR (i, RG_PATCHES) {
        float *seen = tracking->seen.rgb[i];
        changed[i] = weight * rg_smoothstep(colour_distance(now->rgb[i], seen, 1), CHANGED_PATCH);
        UNROLLED_FOR (c, 3)
            seen[c] = rg_lerp(seen[c], now->rgb[i][c], changed[i]);
    }
    UNROLLED_FOR (term, 3 * 4)
        mean[term] = 0;
    TEAM_FOR (node, RG_NODES) {
        UNROLLED_FOR (term, 3 * 4)
            mean[term] +=
                (grade->field[node][term / 4][term % 4] - target->field[node][term / 4][term % 4]) /
                RG_NODES;
    }
    team_sum(mean, 3 * 4);

    TEAM_FOR (node, RG_NODES) {
        int x, y;
        orient(orientation, RG_KNOTS, node, &x, &y);
        const float share = change_about(changed, bars, x, y);

        UNROLLED_FOR (c, 3) {
            float *cubic = target->field[y * RG_KNOTS + x][c], step[4];
            UNROLLED_FOR (power, 4) {
                step[power] =
                    share * (grade->field[node][c][power] - cubic[power] - mean[4 * c + power]);
                cubic[power] += step[power];
                smoother->urgent.placed.grade.field[y * RG_KNOTS + x][c][power] += step[power];
            }
            moved += fabsf(rg_cubic(step, TRACKED_TONE));
        }
    }
    team_sum(&moved, 1);
    return moved / (3 * RG_NODES);
}
