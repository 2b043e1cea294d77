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
