/* One source for a CUDA thread block and for a CPU thread.
 *
 * A team is a thread block on the GPU and a team of one on the CPU. Every member runs the same
 * code, and TEAM_FOR shares a loop out among them. What one member writes, the others may read
 * only after team_sync(). */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RG_PI 3.14159265f
#define RG_TINY 1e-6f /* keeps a divisor from being zero */

#ifdef __CUDACC__

#define RG_INLINE static __device__ __forceinline__
#define RG_UNROLL _Pragma("unroll")
#define RG_INDEPENDENT
#define TEAM_SHARED __shared__
#define TEAM_RANK ((int)threadIdx.x)
/* A constant lets the compiler unroll a loop, and start all its loads at once. */
#ifndef TEAM_SIZE
#define TEAM_SIZE ((int)blockDim.x)
#endif
#define TEAM_FOR(i, count)                                                                         \
    for (int i##_first = 0, i = TEAM_RANK, i##_end = (count); i##_first < i##_end;                 \
         i##_first += TEAM_SIZE, i += TEAM_SIZE)                                                   \
        if (i < i##_end)

constexpr int WARP_SIZE = 32;

RG_INLINE void team_sync(void)
{
    __syncthreads();
}

RG_INLINE float warp_sum(float value)
{
    for (int distance = WARP_SIZE / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

/* Turns each member's `count` values into their sums over the team. */
RG_INLINE void team_sum(float *values, int count)
{
    __shared__ float partial[16][WARP_SIZE];
    const int lane = TEAM_RANK % WARP_SIZE;

    for (int i = 0; i < count; i++) {
        const float sum = warp_sum(values[i]);
        if (!lane)
            partial[i][TEAM_RANK / WARP_SIZE] = sum;
    }
    team_sync();
    for (int i = 0; i < count; i++)
        values[i] = warp_sum(lane < TEAM_SIZE / WARP_SIZE ? partial[i][lane] : 0);
    team_sync();
}

/* Adds to a value that other teams add to as well. */
RG_INLINE void rg_accumulate(float *sum, float value)
{
    atomicAdd(sum, value);
}

RG_INLINE float rg_min(float a, float b)
{
    return fminf(a, b);
}

RG_INLINE float rg_max(float a, float b)
{
    return fmaxf(a, b);
}

#else

#if defined(RG_COMPACT) /* a kernel per layout takes many minutes to compile with sanitizers */
#define RG_INLINE static inline __attribute__((unused))
#define RG_UNROLL
#define RG_INDEPENDENT
#elif defined(__clang__)
#define RG_INLINE static inline __attribute__((always_inline, unused))
#define RG_UNROLL _Pragma("unroll")
#define RG_INDEPENDENT
#else
#define RG_INLINE static inline __attribute__((always_inline, unused))
#define RG_UNROLL _Pragma("GCC unroll 16")
/* No pass of the next loop reads what another writes. */
#define RG_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define TEAM_SHARED
#define TEAM_RANK 0
#define TEAM_FOR(i, count) for (int i = 0, i##_end = (count); i < i##_end; i++)

RG_INLINE void team_sync(void)
{
}

RG_INLINE void team_sum(const float *values, int count)
{
    (void)values, (void)count;
}

RG_INLINE void rg_accumulate(float *sum, float value)
{
    *sum += value;
}

/* Unlike fminf() and fmaxf(), these are one instruction and vectorise. */
RG_INLINE float rg_min(float a, float b)
{
    return a < b ? a : b;
}

RG_INLINE float rg_max(float a, float b)
{
    return a > b ? a : b;
}

#endif

#define UNROLLED_FOR(i, count) RG_UNROLL for (int i = 0, i##_end = (count); i < i##_end; i++)

RG_INLINE bool team_leads(void)
{
    return TEAM_RANK == 0;
}

RG_INLINE int rg_min_int(int a, int b)
{
    return a < b ? a : b;
}

RG_INLINE int rg_clamp_int(int value, int low, int high)
{
    return value < low ? low : rg_min_int(value, high);
}

RG_INLINE float rg_clamp(float value, float low, float high)
{
    return rg_min(rg_max(value, low), high);
}

RG_INLINE float rg_lerp(float from, float to, float share)
{
    return from + share * (to - from);
}

/* 0 up to `low`, 1 from `high` on, and a smooth step between: a threshold with no jump. */
RG_INLINE float rg_smoothstep(float value, float low, float high)
{
    const float t = rg_clamp((value - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

RG_INLINE float rg_sigmoid(float value)
{
    return 1 / (1 + expf(-value));
}

RG_INLINE float rg_luma(const float rgb[3])
{
    return 0.2126f * rgb[0] + 0.7152f * rgb[1] + 0.0722f * rgb[2];
}

/* Copies `size` bytes, or with no source clears them. */
RG_INLINE void team_copy(void *to, const void *from, size_t size)
{
    typedef uint32_t __attribute__((may_alias)) Word;

    TEAM_FOR (i, (int)(size / sizeof(Word)))
        ((Word *)to)[i] = from ? ((const Word *)from)[i] : 0;
    team_sync();
}

/* Moves `size` bytes of floats `share` of the way to others. */
RG_INLINE void team_mix(void *to, const void *from, size_t size, float share)
{
    TEAM_FOR (i, (int)(size / sizeof(float)))
        ((float *)to)[i] = rg_lerp(((float *)to)[i], ((const float *)from)[i], share);
    team_sync();
}
