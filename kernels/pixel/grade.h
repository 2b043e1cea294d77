/* The grade: all that a network decides about a picture, and what it does to one pixel.
 *
 * On gamma-encoded R'G'B' in [0, 1] it applies a curve per channel, a 3x4 matrix, a field of
 * cubics that varies over the picture, a roll-off into [0, 1], and a second curve per channel. */
#pragma once

#include "../simd/lanes.h"

constexpr int RG_KNOTS = RG_SEGMENTS + 1; /* of a curve, and along each side of the field's grid */
constexpr int RG_NODES = RG_KNOTS * RG_KNOTS;

/* Every number is a difference from the identity. So zero changes nothing, a scaled grade is a
 * weaker one, and a weighted sum of grades is a blend. */
typedef struct {
    float first_curve[3][RG_KNOTS];
    float matrix[3][4];
    float last_curve[3][RG_KNOTS];
    float field[RG_NODES][3][4]; /* per node and channel, the coefficients of 1, v, v^2 and v^3 */
} RgGrade;

constexpr int RG_GRADE_VALUES = sizeof(RgGrade) / sizeof(float);
/* those before the field */
constexpr int RG_GLOBAL_VALUES = offsetof(RgGrade, field) / sizeof(float);

/* The stages in which a grade differs from the identity. */
constexpr int RG_STAGE_FIRST_CURVE = 1 << 0;
constexpr int RG_STAGE_FIELD = 1 << 1;
constexpr int RG_STAGE_ANY = 1 << 2;

RG_INLINE float *rg_grade_values(RgGrade *grade)
{
    return (float *)grade;
}

RG_INLINE unsigned rg_grade_stages(const RgGrade *grade)
{
    const float *values = (const float *)grade;
    float first_curve = 0, global = 0, field = 0;

    TEAM_FOR (i, 3 * RG_KNOTS)
        first_curve += fabsf(values[i]);
    TEAM_FOR (i, RG_GLOBAL_VALUES)
        global += fabsf(values[i]);
    TEAM_FOR (i, RG_GRADE_VALUES - RG_GLOBAL_VALUES)
        field += fabsf(values[RG_GLOBAL_VALUES + i]);

    float size[3] = {first_curve, field, global + field}; /* in the order of the stages' bits */
    unsigned stages = 0;
    team_sum(size, 3);
    UNROLLED_FOR (i, 3)
        stages |= (unsigned)(size[i] > 0) << i;
    return stages;
}

/* Where a node lies along one side of the picture, from -1 to 1. */
RG_INLINE float rg_knot_position(int knot)
{
    return (float)knot * (2.0f / RG_SEGMENTS) - 1;
}

/* Past 1 the cubic goes on as a straight line, so that a highlight cannot fold back. */
RG_INLINE vf rg_cubic(const vf coefficient[4], vf value)
{
    const vf bounded = vf_min(value, vf_splat(1));
    return coefficient[0] +
           value * (coefficient[1] + bounded * (coefficient[2] + bounded * coefficient[3]));
}

/* Brings `count` colours into [0, 1]. Clipping channels one by one would turn a bright orange
 * yellow; this clips the highest and the lowest, and keeps the third in proportion between them. */
RG_INLINE void rg_roll_off(vf (*colours)[3], int count)
{
    vf highest = vf_splat(0);

    UNROLLED_FOR (i, 3 * count) {
        vf *value = &colours[i / 3][i % 3];
        *value = vf_max(*value, vf_splat(0));
        highest = i ? vf_max(highest, *value) : *value;
    }
    if (__builtin_expect(!vf_any_above(highest, 1), 1))
        return;

    UNROLLED_FOR (i, count) {
        vf *rgb = colours[i];
        const vf high = vf_max(vf_max(rgb[0], rgb[1]), rgb[2]);
        const vf low = vf_min(vf_min(vf_min(rgb[0], rgb[1]), rgb[2]), vf_splat(1));
        const vf shrink = vf_max(high - 1, vf_splat(0)) / vf_max(high - low, vf_splat(1e-6f));
        UNROLLED_FOR (c, 3)
            rgb[c] = vf_min(rgb[c] - shrink * (rgb[c] - low), vf_splat(1));
    }
}

/* A place between two knots. */
typedef struct {
    int knot;
    float share; /* of the way to the next */
} RgPlace;

RG_INLINE RgPlace rg_place(float position)
{
    const float scaled = rg_clamp(position, 0, 1) * RG_SEGMENTS;
    const int knot = rg_min_int((int)scaled, RG_SEGMENTS - 1);
    const RgPlace place = {knot, scaled - (float)knot};
    return place;
}

RG_INLINE float rg_first_knot(const RgGrade *grade, float strength, int channel, int knot)
{
    return (float)knot / RG_SEGMENTS + strength * grade->first_curve[channel][knot];
}

/* Bounded, so that nothing need clamp the pixels after it. The first knot stays at zero. */
RG_INLINE float rg_last_knot(const RgGrade *grade, float strength, int channel, int knot)
{
    const float value = (float)knot / RG_SEGMENTS + strength * grade->last_curve[channel][knot];
    return knot ? rg_clamp(value, 0, 1) : 0;
}
