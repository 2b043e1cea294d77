/* What the CPU's vector targets share. The includer defines LANES. */
#pragma once

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));

RG_INLINE vf vf_splat(float value)
{
    return value - (vf){0};
}

RG_INLINE vf vf_load(const float *values)
{
    vf lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

/* 0, 1, 2, ... */
RG_INLINE vf vf_count(void)
{
    static const float count[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vf_load(count);
}

RG_INLINE vf vf_from(vu words)
{
    return __builtin_convertvector((vi)words, vf);
}

RG_INLINE vu vf_truncate(vf values)
{
    return (vu) __builtin_convertvector(values, vi);
}

#define SHORT_LANES (2 * LANES)
typedef int16_t vs __attribute__((vector_size(4 * LANES)));

RG_INLINE vs vs_splat(int value)
{
    vs lanes = (int16_t)value - (vs){0};

#ifdef __x86_64__
    /* Hides the value, or GCC would build each constant anew in every pass of a loop. */
    __asm__("" : "+v"(lanes));
#endif
    return lanes;
}

/* Starts to load a vector that will be needed soon. Any address will do. */
RG_INLINE void vs_prefetch(const int16_t *from)
{
    __builtin_prefetch(from, 0, 2);
}

RG_INLINE vs vs_load(const int16_t *from)
{
    vs lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

RG_INLINE void vs_store(int16_t *to, vs lanes)
{
    memcpy(to, &lanes, sizeof lanes);
}
