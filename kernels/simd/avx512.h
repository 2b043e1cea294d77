#pragma once

#include <immintrin.h>

#define LANES 16
#include "vector.h"

RG_INLINE vf vf_min(vf a, vf b)
{
    return _mm512_min_ps(a, b);
}

RG_INLINE vf vf_max(vf a, vf b)
{
    return _mm512_max_ps(a, b);
}

RG_INLINE vf vf_unit(vf values)
{
    return vf_min(vf_max(values, vf_splat(0)), vf_splat(1));
}

RG_INLINE bool vf_any_above(vf values, float limit)
{
    return _mm512_cmp_ps_mask(values, vf_splat(limit), _CMP_GT_OQ);
}

RG_INLINE vu vf_round(vf values)
{
    return (vu)_mm512_cvtps_epi32(values);
}

/* Adding 2^23 leaves the integer part in the low bits, and a permute reads no others. */
RG_INLINE vu vf_segment(vf x)
{
    return (vu)_mm512_fmadd_round_ps(x, vf_splat(RG_SEGMENT_SCALE), vf_splat(0x1p23f),
                                     _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

RG_INLINE vf vf_polyline(const RgPolyline *line, vu segment, vf x)
{
    return _mm512_permutexvar_ps((__m512i)segment, vf_load(line->offset)) +
           _mm512_permutexvar_ps((__m512i)segment, vf_load(line->slope)) * x;
}

RG_INLINE vu vu_load(const uint8_t *from, int bytes)
{
    if (bytes == 1)
        return (vu)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
    if (bytes == 2)
        return (vu)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from));
    if (bytes == 4)
        return (vu)_mm512_loadu_si512(from);
    const __m512i quarters = _mm512_maskz_expandloadu_epi32(0x7777, from);
    return (vu)_mm512_shuffle_epi8(quarters,
                                   _mm512_set4_epi32(0x0b0b0a09, 0x08080706, 0x05050403, 0x020100));
}

RG_INLINE void vu_store(uint8_t *to, int bytes, vu words)
{
    if (bytes == 1) {
        _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)words));
    } else if (bytes == 2) {
        _mm256_storeu_si256((void *)to, _mm512_cvtepi32_epi16((__m512i)words));
    } else if (bytes == 4) {
        _mm512_storeu_si512(to, (__m512i)words);
    } else {
        const __m512i quarters = _mm512_shuffle_epi8(
            (__m512i)words, _mm512_set4_epi32(0, 0x0e0d0c0a, 0x09080605, 0x04020100));
        _mm512_mask_storeu_epi32(to, 0xfff, _mm512_maskz_compress_epi32(0x7777, quarters));
    }
}

RG_INLINE void vu_unzip(vu *a, vu *b)
{
    const vu even =
        __builtin_shufflevector(*a, *b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    *b = __builtin_shufflevector(*a, *b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    *a = even;
}

RG_INLINE void vu_zip(vu *a, vu *b)
{
    const vu low =
        __builtin_shufflevector(*a, *b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    *b = __builtin_shufflevector(*a, *b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                                 31);
    *a = low;
}

RG_INLINE vs vs_min(vs a, vs b)
{
    return (vs)_mm512_min_epi16((__m512i)a, (__m512i)b);
}

RG_INLINE vs vs_max(vs a, vs b)
{
    return (vs)_mm512_max_epi16((__m512i)a, (__m512i)b);
}

RG_INLINE vs vs_abs(vs values)
{
    return (vs)_mm512_abs_epi16((__m512i)values);
}

RG_INLINE vs vs_add_saturated(vs a, vs b)
{
    return (vs)_mm512_adds_epi16((__m512i)a, (__m512i)b);
}

RG_INLINE vs vs_scale(vs values, vs fractions)
{
    return (vs)_mm512_mulhrs_epi16((__m512i)values, (__m512i)fractions);
}

RG_INLINE vs vs_look_up(const int16_t table[RG_SEGMENTS], vs index)
{
    return (vs)_mm512_permutexvar_epi16(
        (__m512i)index, _mm512_zextsi256_si512(_mm256_loadu_si256((const void *)table)));
}

RG_INLINE void vs_load_pairs(const int16_t *from, vs *even, vs *odd)
{
    const vs a = vs_load(from), b = vs_load(from + SHORT_LANES);

    *even = __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
                                    32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62);
    *odd = __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31,
                                   33, 35, 37, 39, 41, 43, 45, 47, 49, 51, 53, 55, 57, 59, 61, 63);
}

RG_INLINE void vs_store_pairs(int16_t *to, vs even, vs odd)
{
    vs_store(to, __builtin_shufflevector(even, odd, 0, 32, 1, 33, 2, 34, 3, 35, 4, 36, 5, 37, 6, 38,
                                         7, 39, 8, 40, 9, 41, 10, 42, 11, 43, 12, 44, 13, 45, 14,
                                         46, 15, 47));
    vs_store(to + SHORT_LANES,
             __builtin_shufflevector(even, odd, 16, 48, 17, 49, 18, 50, 19, 51, 20, 52, 21, 53, 22,
                                     54, 23, 55, 24, 56, 25, 57, 26, 58, 27, 59, 28, 60, 29, 61, 30,
                                     62, 31, 63));
}
