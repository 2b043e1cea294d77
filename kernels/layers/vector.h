/* A vector: eight neighbouring channels of a pixel, as one value that takes C's operators.
 *
 * Tensors have whole vectors of channels. That is one register on the CPU, one 16-byte load of fp16
 * on the GPU, and what tensor cores need. On the GPU a pixel's team is one row of a block.
 *
 * chain.cu is bound by latency, not by memory. It defines RG_CHAINED, which makes a vector one
 * channel and the team a whole block, so that the same source spreads over more threads. */
#pragma once

#include "op.h"

#include <string.h>

#ifdef RG_CHAINED
constexpr int RG_VECTOR = 1;
#else
constexpr int RG_VECTOR = 8;
#endif

#ifdef __CUDACC__

#define RG_UNROLL_SOME _Pragma("unroll 8") /* keeps several loads in flight */

struct alignas(RG_VECTOR == 1 ? 4 : 16) RgVector {
    float lane[RG_VECTOR];

    __device__ float &operator[](int i)
    {
        return lane[i];
    }
    __device__ float operator[](int i) const
    {
        return lane[i];
    }
};

#define VECTOR_OPERATOR(symbol)                                                                    \
    RG_INLINE RgVector &operator symbol## = (RgVector & a, RgVector b)                             \
    {                                                                                              \
        UNROLLED_FOR (i, RG_VECTOR)                                                                \
            a[i] = a[i] symbol b[i];                                                               \
        return a;                                                                                  \
    }                                                                                              \
    RG_INLINE RgVector operator symbol(RgVector a, RgVector b)                                     \
    {                                                                                              \
        return a symbol## = b;                                                                     \
    }                                                                                              \
    RG_INLINE RgVector operator symbol(RgVector a, float b)                                        \
    {                                                                                              \
        UNROLLED_FOR (i, RG_VECTOR)                                                                \
            a[i] = a[i] symbol b;                                                                  \
        return a;                                                                                  \
    }
VECTOR_OPERATOR(+)
VECTOR_OPERATOR(-)
VECTOR_OPERATOR(*)

RG_INLINE int own_task(void)
{
    return (int)(blockIdx.x * blockDim.y + threadIdx.y);
}

/* The sum over a pixel's team, which outside a chain must be no wider than a warp. */
RG_INLINE float pixel_sum(float value)
{
#ifdef RG_CHAINED
    team_sum(&value, 1);
#else
    for (int distance = TEAM_SIZE / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
#endif
    return value;
}

RG_INLINE RgVector vector_load(const float *values)
{
    return *(const RgVector *)values;
}

RG_INLINE void vector_store(float *values, RgVector vector)
{
    *(RgVector *)values = vector;
}

#ifdef RG_HALF
struct alignas(16) HalfVector {
    __half2 pair[RG_VECTOR / 2];
};

RG_INLINE RgVector vector_load(const __half *values)
{
    const uint4 bits = *(const uint4 *)values;
    HalfVector packed;
    RgVector vector;

    memcpy(&packed, &bits, sizeof bits);
    UNROLLED_FOR (i, RG_VECTOR / 2) {
        vector[2 * i] = __low2float(packed.pair[i]);
        vector[2 * i + 1] = __high2float(packed.pair[i]);
    }
    return vector;
}

RG_INLINE void vector_store(__half *values, RgVector vector)
{
    HalfVector packed;
    uint4 bits;

    UNROLLED_FOR (i, RG_VECTOR / 2)
        packed.pair[i] = __floats2half2_rn(vector[2 * i], vector[2 * i + 1]);
    memcpy(&bits, &packed, sizeof bits);
    *(uint4 *)values = bits;
}
#endif

RG_INLINE RgVector vector_max(RgVector a, RgVector b)
{
    UNROLLED_FOR (i, RG_VECTOR)
        a[i] = rg_max(a[i], b[i]);
    return a;
}

RG_INLINE void vector_accumulate(float *sums, RgVector vector)
{
    UNROLLED_FOR (i, RG_VECTOR)
        rg_accumulate(&sums[i], vector[i]);
}

#else

#define RG_UNROLL_SOME

typedef float RgVector __attribute__((vector_size(RG_VECTOR * sizeof(float))));

RG_INLINE float pixel_sum(float value)
{
    return value;
}

RG_INLINE RgVector vector_load(const float *values)
{
    RgVector vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

RG_INLINE void vector_store(float *values, RgVector vector)
{
    memcpy(values, &vector, sizeof vector);
}

/* GCC vectorises neither a loop over the lanes, nor a comparison that is wider than a register. */
RG_INLINE RgVector vector_max(RgVector a, RgVector b)
{
#ifdef __AVX__
    return __builtin_ia32_maxps256(a, b);
#else
    typedef int32_t Bits __attribute__((vector_size(sizeof a)));
    const Bits less = (Bits)(a - b) >> 31;
    return (RgVector)(((Bits)a & ~less) | ((Bits)b & less));
#endif
}

RG_INLINE void vector_accumulate(float *sums, RgVector vector)
{
    vector_store(sums, vector_load(sums) + vector);
}

#endif

/* Shares a pixel's vectors out among its team. `c` is each one's first channel. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `c` is being declared */
#ifdef __CUDACC__
#define VECTORS_FOR(c, channels)                                                                   \
    for (int c = TEAM_RANK * RG_VECTOR; c < (channels); c += TEAM_SIZE * RG_VECTOR)
#else
#define VECTORS_FOR(c, channels) for (int c = 0; c < (channels); c += RG_VECTOR)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

RG_INLINE int rg_whole_vectors(int channels)
{
    return (channels + RG_VECTOR - 1) / RG_VECTOR * RG_VECTOR;
}

RG_INLINE RgVector vector_zero(void)
{
    const RgVector zero = {0};
    return zero;
}

RG_INLINE float vector_total(RgVector vector)
{
    float total = 0;

    UNROLLED_FOR (i, RG_VECTOR)
        total += vector[i];
    return total;
}

RG_INLINE RgVector vector_get(const RgMemory *memory, const RgTensor *tensor, int pixel, int c)
{
    return vector_load(rg_pixel(memory, tensor, pixel) + c);
}

/* Zeros if the tensor is absent. */
RG_INLINE RgVector vector_get_any(const RgMemory *memory, const RgTensor *tensor, int pixel, int c)
{
    return tensor->channels ? vector_get(memory, tensor, pixel, c) : vector_zero();
}

RG_INLINE void vector_put(const RgMemory *memory, const RgTensor *tensor, int pixel, int c,
                          RgVector vector)
{
    vector_store(rg_pixel(memory, tensor, pixel) + c, vector);
}

RG_INLINE RgVector vector_weight(const RgMemory *memory, int offset)
{
    return vector_load(memory->weights + offset);
}
