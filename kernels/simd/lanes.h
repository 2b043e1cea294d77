/* The few primitives that differ between instruction sets.
 *
 * `vf` holds LANES floats and `vu` as many 32-bit words. They take C's operators, as GCC vector
 * types on the CPU and as plain scalars on CUDA. Each target provides:
 *
 *   vf_min, vf_max, vf_unit      minimum, maximum, and a clamp to [0, 1]
 *   vf_any_above                 whether any lane exceeds a limit
 *   vf_from, vf_round            conversions; words are below 2^23
 *   vf_segment, vf_polyline      find each lane's segment of an RgPolyline, and evaluate it there
 *   vu_load, vu_store            LANES words of 1 to 4 bytes each
 *   vu_unzip, vu_zip             part even from odd words, and join them again
 *
 * `vs` holds SHORT_LANES signed 16-bit integers, which must not overflow:
 *
 *   vs_min, vs_max, vs_abs, vs_add_saturated
 *   vs_scale                     times a fraction of 2^15, rounded
 *   vs_look_up                   each lane's entry of a table
 *   vs_load_pairs, vs_store_pairs  two vectors that alternate in memory; none is negative
 */
#pragma once

#include "team.h"

#include <string.h>

constexpr int RG_SEGMENTS = 16;

/* Takes 1 to the last segment, not past it. */
#define RG_SEGMENT_SCALE 15.9999f

/* A piecewise linear function on [0, 1]. */
#if defined(RG_LANES_AVX512) || defined(RG_LANES_AVX2)
/* Each array fills one or two registers, so that a lookup is a permute and never a gather. */
typedef struct {
    float offset[RG_SEGMENTS] __attribute__((aligned(64)));
    float slope[RG_SEGMENTS];
} RgPolyline;
#define RG_SEGMENT_PART(line, index, part) (line)->part[index]
#else
/* A lookup is one load. */
typedef struct {
    struct __attribute__((aligned(8))) {
        float offset, slope;
    } segment[RG_SEGMENTS];
} RgPolyline;
#define RG_SEGMENT_PART(line, index, part) (line)->segment[index].part
#endif

RG_INLINE void polyline_set(RgPolyline *line, int segment, float from, float to)
{
    RG_SEGMENT_PART(line, segment, slope) = (to - from) * RG_SEGMENTS;
    RG_SEGMENT_PART(line, segment, offset) = from - (to - from) * (float)segment;
}

#if defined(RG_LANES_AVX512)
#include "avx512.h"
#elif defined(RG_LANES_AVX2)
#include "avx2.h"
#elif defined(RG_LANES_BASELINE)
#include "baseline.h"
#else
#include "scalar.h"
#endif
