/* 128-bit vectors, which every 64-bit CPU has: SSE2 or NEON. */
#pragma once

#define LANES 4
#include "vector.h"

typedef uint8_t vbytes __attribute__((vector_size(16)));
typedef uint16_t vshorts __attribute__((vector_size(16)));

#ifdef __aarch64__
#include <arm_neon.h>

RG_INLINE vf vf_min(vf a, vf b)
{
    return vminnmq_f32(a, b);
}

RG_INLINE vf vf_max(vf a, vf b)
{
    return vmaxnmq_f32(a, b);
}

RG_INLINE bool vf_any_above(vf values, float limit)
{
    return vmaxvq_f32(values) > limit;
}

RG_INLINE vu vf_round(vf values)
{
    return vcvtnq_u32_f32(values);
}

/* Keeps the low byte, or the low two, of each word, at the start of the vector. */
RG_INLINE vu narrow(vu words, int bytes)
{
    const uint16x8_t shorts = vcombine_u16(vmovn_u32(words), vdup_n_u16(0));
    return bytes == 2 ? (vu)shorts : (vu)vcombine_u8(vmovn_u16(shorts), vdup_n_u8(0));
}

RG_INLINE vs vs_min(vs a, vs b)
{
    return vminq_s16(a, b);
}

RG_INLINE vs vs_max(vs a, vs b)
{
    return vmaxq_s16(a, b);
}

RG_INLINE vs vs_add_saturated(vs a, vs b)
{
    return vqaddq_s16(a, b);
}

RG_INLINE vs vs_scale(vs values, vs fractions)
{
    return vqrdmulhq_s16(values, fractions);
}

RG_INLINE vs vs_look_up(const int16_t table[RG_SEGMENTS], vs index)
{
    const uint8x16x2_t halves = {{(uint8x16_t)vs_load(table), (uint8x16_t)vs_load(table + 8)}};
    return (vs)vqtbl2q_u8(halves, (uint8x16_t)(index * 0x0202 + 0x0100));
}

RG_INLINE void vs_load_pairs(const int16_t *from, vs *even, vs *odd)
{
    const int16x8x2_t pairs = vld2q_s16(from);

    *even = pairs.val[0];
    *odd = pairs.val[1];
}

#else
#include <emmintrin.h>

RG_INLINE vf vf_min(vf a, vf b)
{
    return _mm_min_ps(a, b);
}

RG_INLINE vf vf_max(vf a, vf b)
{
    return _mm_max_ps(a, b);
}

RG_INLINE bool vf_any_above(vf values, float limit)
{
    return _mm_movemask_ps((vf)(values > limit));
}

RG_INLINE vu vf_round(vf values)
{
    return (vu)_mm_cvtps_epi32(values);
}

RG_INLINE vu narrow(vu words, int bytes)
{
    const __m128i sign_extended = (__m128i)((vi)(words << 16) >> 16); /* SSE2 packs only signed */
    const __m128i shorts = _mm_packs_epi32(sign_extended, sign_extended);
    return bytes == 2 ? (vu)shorts : (vu)_mm_packus_epi16(shorts, shorts);
}

RG_INLINE vs vs_min(vs a, vs b)
{
    return (vs)_mm_min_epi16((__m128i)a, (__m128i)b);
}

RG_INLINE vs vs_max(vs a, vs b)
{
    return (vs)_mm_max_epi16((__m128i)a, (__m128i)b);
}

RG_INLINE vs vs_add_saturated(vs a, vs b)
{
    return (vs)_mm_adds_epi16((__m128i)a, (__m128i)b);
}

RG_INLINE vs vs_scale(vs values, vs fractions)
{
    const vs high = (vs)_mm_mulhi_epi16((__m128i)values, (__m128i)fractions);
    return high + high + (vs)((((vshorts)values * (vshorts)fractions >> 14) + 1) >> 1);
}

RG_INLINE vs vs_look_up(const int16_t table[RG_SEGMENTS], vs index)
{
    return (vs){table[index[0]], table[index[1]], table[index[2]], table[index[3]],
                table[index[4]], table[index[5]], table[index[6]], table[index[7]]};
}

RG_INLINE void vs_load_pairs(const int16_t *from, vs *even, vs *odd)
{
    const vu a = (vu)vs_load(from), b = (vu)vs_load(from + SHORT_LANES);

    *even = (vs)_mm_packs_epi32((__m128i)(a & 0xffff), (__m128i)(b & 0xffff));
    *odd = (vs)_mm_packs_epi32((__m128i)(a >> 16), (__m128i)(b >> 16));
}

#endif

RG_INLINE vf vf_unit(vf values)
{
    return vf_min(vf_max(values, vf_splat(0)), vf_splat(1));
}

RG_INLINE vu vf_segment(vf x)
{
    return vf_truncate(x * RG_SEGMENT_SCALE);
}

RG_INLINE vf two_segments(const RgPolyline *line, uint32_t first, uint32_t second)
{
    typedef double Pairs __attribute__((vector_size(16)));
    double pair[2];

    memcpy(&pair[0], &line->segment[first], sizeof *pair);
    memcpy(&pair[1], &line->segment[second], sizeof *pair);
    return (vf)(Pairs){pair[0], pair[1]};
}

RG_INLINE vf vf_polyline(const RgPolyline *line, vu segment, vf x)
{
    const vf low = two_segments(line, segment[0], segment[1]),
             high = two_segments(line, segment[2], segment[3]);
    return __builtin_shufflevector(low, high, 0, 2, 4, 6) +
           __builtin_shufflevector(low, high, 1, 3, 5, 7) * x;
}

RG_INLINE vu vu_load(const uint8_t *from, int bytes)
{
    uint32_t word[LANES] = {0};

    if (bytes == 3) {
        UNROLLED_FOR (lane, LANES)
            memcpy(&word[lane], from + 3 * (ptrdiff_t)lane, 3);
    } else {
        memcpy(word, from, (size_t)bytes * LANES);
    }
    vu words = {word[0], word[1], word[2], word[3]};
    if (bytes == 1)
        words = (vu)__builtin_shufflevector((vbytes)words, (vbytes){0}, 0, 16, 1, 17, 2, 18, 3, 19,
                                            4, 20, 5, 21, 6, 22, 7, 23);
    if (bytes <= 2)
        words = (vu)__builtin_shufflevector((vshorts)words, (vshorts){0}, 0, 8, 1, 9, 2, 10, 3, 11);
    return words;
}

RG_INLINE void vu_store(uint8_t *to, int bytes, vu words)
{
    if (bytes == 3) {
        UNROLLED_FOR (lane, LANES) {
            const uint32_t word = words[lane];
            memcpy(to + 3 * (ptrdiff_t)lane, &word, 3);
        }
    } else {
        const vu packed = bytes == 4 ? words : narrow(words, bytes);
        memcpy(to, &packed, (size_t)bytes * LANES);
    }
}

RG_INLINE void vu_unzip(vu *a, vu *b)
{
    const vu even = __builtin_shufflevector(*a, *b, 0, 2, 4, 6);
    *b = __builtin_shufflevector(*a, *b, 1, 3, 5, 7);
    *a = even;
}

RG_INLINE void vu_zip(vu *a, vu *b)
{
    const vu low = __builtin_shufflevector(*a, *b, 0, 4, 1, 5);
    *b = __builtin_shufflevector(*a, *b, 2, 6, 3, 7);
    *a = low;
}

RG_INLINE vs vs_abs(vs values)
{
    return vs_max(values, -values);
}

RG_INLINE void vs_store_pairs(int16_t *to, vs even, vs odd)
{
    vs_store(to, __builtin_shufflevector(even, odd, 0, 8, 1, 9, 2, 10, 3, 11));
    vs_store(to + SHORT_LANES, __builtin_shufflevector(even, odd, 4, 12, 5, 13, 6, 14, 7, 15));
}
