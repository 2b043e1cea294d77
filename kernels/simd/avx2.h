#pragma once

#include <immintrin.h>

#define LANES 8
#include "vector.h"

RG_INLINE vf vf_min(vf a, vf b)
{
    return _mm256_min_ps(a, b);
}

RG_INLINE vf vf_max(vf a, vf b)
{
    return _mm256_max_ps(a, b);
}

RG_INLINE vf vf_unit(vf values)
{
    return vf_min(vf_max(values, vf_splat(0)), vf_splat(1));
}

RG_INLINE bool vf_any_above(vf values, float limit)
{
    return _mm256_movemask_ps((vf)(values > limit));
}

RG_INLINE vu vf_round(vf values)
{
    return (vu)_mm256_cvtps_epi32(values);
}

RG_INLINE vu vf_segment(vf x)
{
    return vf_truncate(x * RG_SEGMENT_SCALE);
}

RG_INLINE vf half_polyline(const RgPolyline *line, int first, vu segment, vf x)
{
    return _mm256_permutevar8x32_ps(vf_load(line->offset + first), (__m256i)segment) +
           _mm256_permutevar8x32_ps(vf_load(line->slope + first), (__m256i)segment) * x;
}

RG_INLINE vf vf_polyline(const RgPolyline *line, vu segment, vf x)
{
    return _mm256_blendv_ps(half_polyline(line, 0, segment, x),
                            half_polyline(line, LANES, segment, x), (vf)(segment << 28));
}

RG_INLINE vu vu_load(const uint8_t *from, int bytes)
{
    if (bytes == 1)
        return (vu)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
    if (bytes == 2)
        return (vu)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
    if (bytes == 4)
        return (vu)_mm256_loadu_si256((const void *)from);
    /* The halves overlap, so that nothing past the 24 bytes is read. */
    const __m256i halves = _mm256_loadu2_m128i((const void *)(from + 8), (const void *)from);
    return (vu)_mm256_shuffle_epi8(halves,
                                   _mm256_setr_epi32(0x020100, 0x050403, 0x080706, 0x0b0a09,
                                                     0x060504, 0x090807, 0x0c0b0a, 0x0f0e0d));
}

RG_INLINE void vu_store(uint8_t *to, int bytes, vu words)
{
    const __m128i shorts = _mm_packus_epi32(_mm256_castsi256_si128((__m256i)words),
                                            _mm256_extracti128_si256((__m256i)words, 1));
    if (bytes == 1) {
        _mm_storel_epi64((void *)to, _mm_packus_epi16(shorts, shorts));
    } else if (bytes == 2) {
        _mm_storeu_si128((void *)to, shorts);
    } else if (bytes == 4) {
        _mm256_storeu_si256((void *)to, (__m256i)words);
    } else {
        const __m128i order = _mm_setr_epi32(0x04020100, 0x09080605, 0x0e0d0c0a, 0);
        const __m256i halves = _mm256_shuffle_epi8((__m256i)words, _mm256_set_m128i(order, order));
        const __m256i packed =
            _mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
        _mm_storeu_si128((void *)to, _mm256_castsi256_si128(packed));
        _mm_storel_epi64((void *)(to + 16), _mm256_extracti128_si256(packed, 1));
    }
}

RG_INLINE void vu_unzip(vu *a, vu *b)
{
    const vu even = __builtin_shufflevector(*a, *b, 0, 2, 4, 6, 8, 10, 12, 14);
    *b = __builtin_shufflevector(*a, *b, 1, 3, 5, 7, 9, 11, 13, 15);
    *a = even;
}

RG_INLINE void vu_zip(vu *a, vu *b)
{
    const vu low = __builtin_shufflevector(*a, *b, 0, 8, 1, 9, 2, 10, 3, 11);
    *b = __builtin_shufflevector(*a, *b, 4, 12, 5, 13, 6, 14, 7, 15);
    *a = low;
}

RG_INLINE vs vs_min(vs a, vs b)
{
    return (vs)_mm256_min_epi16((__m256i)a, (__m256i)b);
}

RG_INLINE vs vs_max(vs a, vs b)
{
    return (vs)_mm256_max_epi16((__m256i)a, (__m256i)b);
}

RG_INLINE vs vs_abs(vs values)
{
    return (vs)_mm256_abs_epi16((__m256i)values);
}

RG_INLINE vs vs_add_saturated(vs a, vs b)
{
    return (vs)_mm256_adds_epi16((__m256i)a, (__m256i)b);
}

RG_INLINE vs vs_scale(vs values, vs fractions)
{
    return (vs)_mm256_mulhrs_epi16((__m256i)values, (__m256i)fractions);
}

RG_INLINE vs vs_look_up(const int16_t table[RG_SEGMENTS], vs index)
{
    const __m256i bytes = (__m256i)(index * vs_splat(0x0202) + vs_splat(0x0100));
    const __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                  high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table + 8)));

    return (vs)_mm256_blendv_epi8(_mm256_shuffle_epi8(low, bytes), _mm256_shuffle_epi8(high, bytes),
                                  (__m256i)(index > vs_splat(7)));
}

RG_INLINE void vs_load_pairs(const int16_t *from, vs *even, vs *odd)
{
    const __m256i a = _mm256_loadu2_m128i((const void *)(from + 16), (const void *)from),
                  b = _mm256_loadu2_m128i((const void *)(from + 24), (const void *)(from + 8));

    *even = (vs)_mm256_packus_epi32((__m256i)((vu)a & 0xffff), (__m256i)((vu)b & 0xffff));
    *odd = (vs)_mm256_packus_epi32((__m256i)((vu)a >> 16), (__m256i)((vu)b >> 16));
}

RG_INLINE void vs_store_pairs(int16_t *to, vs even, vs odd)
{
    const __m256i low = _mm256_unpacklo_epi16((__m256i)even, (__m256i)odd),
                  high = _mm256_unpackhi_epi16((__m256i)even, (__m256i)odd);

    vs_store(to, (vs)_mm256_permute2x128_si256(low, high, 0x20));
    vs_store(to + SHORT_LANES, (vs)_mm256_permute2x128_si256(low, high, 0x31));
}
