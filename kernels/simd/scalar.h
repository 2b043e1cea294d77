/* One lane: a CUDA thread, or plain C on the host. */
#pragma once

#define LANES 1

typedef float vf;
typedef uint32_t vu;

#ifdef __CUDACC__

/* The GPU converts at an eighth of the rate at which it adds. A float from 2^23 up holds an
 * integer in its low bits, so adding does the conversions. */
#define TWO_TO_23 8388608.0f

RG_INLINE vf vf_unit(vf value)
{
    return __saturatef(value);
}

RG_INLINE vf vf_from(vu word)
{
    return __uint_as_float(word | __float_as_uint(TWO_TO_23)) - TWO_TO_23;
}

RG_INLINE vu vf_round(vf value)
{
    return __float_as_uint(value + TWO_TO_23) & 0xffff;
}

/* From 2^20 up the integer lies three bits higher, where it is a segment's offset in bytes. */
RG_INLINE vu vf_segment(vf x)
{
    return __float_as_uint(__fmaf_rz(x, RG_SEGMENT_SCALE, TWO_TO_23 / 8)) >> 3 & (RG_SEGMENTS - 1);
}

/* The GPU needs words aligned to their size, and is slow to move them bytewise. */
RG_INLINE vu vu_load(const uint8_t *from, int bytes)
{
    return bytes == 1   ? *from
           : bytes == 2 ? *(const uint16_t *)from
           : bytes == 4 ? *(const uint32_t *)from
                        : from[0] | from[1] << 8 | from[2] << 16;
}

RG_INLINE void vu_store(uint8_t *to, int bytes, vu word)
{
    if (bytes == 2)
        *(uint16_t *)to = word;
    else if (bytes == 4)
        *(uint32_t *)to = word;
    else
        memcpy(to, &word, bytes);
}

#else

RG_INLINE vf vf_unit(vf value)
{
    return rg_clamp(value, 0, 1);
}

RG_INLINE vf vf_from(vu word)
{
    return (vf)word;
}

RG_INLINE vu vf_round(vf value)
{
    return (vu)lrintf(value);
}

RG_INLINE vu vf_segment(vf x)
{
    return (vu)(x * RG_SEGMENT_SCALE);
}

RG_INLINE vu vu_load(const uint8_t *from, int bytes)
{
    vu word = 0;
    memcpy(&word, from, (size_t)bytes);
    return word;
}

RG_INLINE void vu_store(uint8_t *to, int bytes, vu word)
{
    memcpy(to, &word, (size_t)bytes);
}

#endif

RG_INLINE vf vf_splat(float value)
{
    return value;
}

RG_INLINE vf vf_load(const float *values)
{
    return *values;
}

RG_INLINE vf vf_count(void)
{
    return 0;
}

RG_INLINE vf vf_min(vf a, vf b)
{
    return rg_min(a, b);
}

RG_INLINE vf vf_max(vf a, vf b)
{
    return rg_max(a, b);
}

RG_INLINE bool vf_any_above(vf value, float limit)
{
    return value > limit;
}

RG_INLINE vf vf_polyline(const RgPolyline *line, vu segment, vf x)
{
    return line->segment[segment].offset + line->segment[segment].slope * x;
}

/* With one lane, the first word is the even one already. */
RG_INLINE void vu_unzip(const vu *a, const vu *b)
{
    (void)a, (void)b;
}

RG_INLINE void vu_zip(const vu *a, const vu *b)
{
    (void)a, (void)b;
}

#define SHORT_LANES 1
typedef int vs; /* of which only 16 bits are ever used */

RG_INLINE vs vs_splat(int value)
{
    return value;
}

RG_INLINE void vs_prefetch(const int16_t *from)
{
    (void)from;
}

RG_INLINE vs vs_load(const int16_t *from)
{
    return *from;
}

RG_INLINE void vs_store(int16_t *to, vs value)
{
    *to = (int16_t)value;
}

RG_INLINE vs vs_min(vs a, vs b)
{
    return rg_min_int(a, b);
}

RG_INLINE vs vs_max(vs a, vs b)
{
    return a > b ? a : b;
}

RG_INLINE vs vs_abs(vs value)
{
    return vs_max(value, -value);
}

RG_INLINE vs vs_add_saturated(vs a, vs b)
{
    return rg_clamp_int(a + b, INT16_MIN, INT16_MAX);
}

RG_INLINE vs vs_scale(vs value, vs fraction)
{
    return (value * fraction + (1 << 14)) >> 15;
}

RG_INLINE vs vs_look_up(const int16_t table[RG_SEGMENTS], vs index)
{
    return table[index];
}

RG_INLINE void vs_load_pairs(const int16_t *from, vs *even, vs *odd)
{
    const vu pair = vu_load((const uint8_t *)from, 4);

    *even = (vs)(pair & 0xffff);
    *odd = (vs)(pair >> 16);
}

RG_INLINE void vs_store_pairs(int16_t *to, vs even, vs odd)
{
    vu_store((uint8_t *)to, 4, (vu)even | (vu)odd << 16);
}
