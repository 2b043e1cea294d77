/* What nvcc gives a .cu file, for the host's C++ compiler. */
#pragma once

#include "module.h"

/* These come first, so that they take the paths that they have for host code. */
#include <cuda_fp16.h>
#include <math.h>
#include <string.h>

#undef __device__
#undef __forceinline__
#undef __global__
#undef __grid_constant__
#undef __launch_bounds__
#undef __shared__

#define __CUDACC__
#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __grid_constant__
#define __shared__ static __attribute__((section("cuda_shared")))
#ifndef LISTING_KERNELS /* for which these two are left in the text */
#define __global__ __attribute__((noinline))
#define __launch_bounds__(...)
#endif

#define threadIdx emu_thread_index()
#define blockIdx emu_block_index()
#define blockDim emu_block_size()
#define gridDim emu_grid_size()

#define __syncthreads emu_barrier
#define __builtin_assume(condition) emu_assume(condition, #condition)
#define __ldg(address) (*(address))
#define atomicAdd emu_atomic_add
/* The compiler's instrumentation leaves these out. */
#define memcpy emu_memcpy
#define memset emu_memset

static __forceinline__ uint32_t __float_as_uint(float value)
{
    return __builtin_bit_cast(uint32_t, value);
}

static __forceinline__ float __uint_as_float(uint32_t bits)
{
    return __builtin_bit_cast(float, bits);
}

static __forceinline__ float __shfl_xor_sync(unsigned members, float value, int distance)
{
    return __uint_as_float(emu_shuffle_xor(members, __float_as_uint(value), distance));
}

/* NaN becomes 0. */
static __forceinline__ float __saturatef(float value)
{
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

/* Rounds towards zero. */
static __forceinline__ float __fmaf_rz(float a, float b, float c)
{
    const double exact = (double)a * b + c;
    const float nearest = (float)exact;

    return __uint_as_float(__float_as_uint(nearest) - (fabs((double)nearest) > fabs(exact)));
}
