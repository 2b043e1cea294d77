/* A run: eight neighbouring channels of a pixel, as one value that takes C's operators.
 *
 * A picture network pads its channels to whole runs. That is one vector on the CPU, one 16-byte
 * load of fp16 on the GPU, and what tensor cores need. On the GPU a pixel's team is one row of a
 * block, and no wider than a warp. */
#pragma once

#include "../op.h"

#include <string.h>

enum { RG_RUN = 8 };

#ifdef __CUDACC__

#include <cuda_fp16.h>

#define RG_UNROLL_SOME _Pragma("unroll 8") /* keeps several loads in flight */

struct alignas(16) RgRun {
    float lane[RG_RUN];

    __device__ float &operator[](int i)
    {
        return lane[i];
    }
    __device__ float operator[](int i) const
    {
        return lane[i];
    }
};

#define RUN_OPERATOR(symbol)                                                                       \
    RG_INLINE RgRun &operator symbol##=(RgRun &a, RgRun b)                                         \
    {                                                                                              \
        UNROLLED_FOR (i, RG_RUN)                                                                   \
            a[i] = a[i] symbol b[i];                                                               \
        return a;                                                                                  \
    }                                                                                              \
    RG_INLINE RgRun operator symbol(RgRun a, RgRun b)                                              \
    {                                                                                              \
        return a symbol## = b;                                                                     \
    }                                                                                              \
    RG_INLINE RgRun operator symbol(RgRun a, float b)                                              \
    {                                                                                              \
        return a symbol RgRun{b, b, b, b, b, b, b, b};                                             \
    }
RUN_OPERATOR(+)
RUN_OPERATOR(-)
RUN_OPERATOR(*)

RG_INLINE int own_task(void)
{
    return (int)(blockIdx.x * blockDim.y + threadIdx.y);
}

RG_INLINE float pixel_sum(float value)
{
    for (int distance = TEAM_SIZE / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

RG_INLINE RgRun run_load(const float *values)
{
    return *(const RgRun *)values;
}

RG_INLINE void run_store(float *values, RgRun run)
{
    *(RgRun *)values = run;
}

struct alignas(16) HalfRun {
    __half2 pair[RG_RUN / 2];
};

RG_INLINE RgRun run_load(const __half *values)
{
    const uint4 bits = *(const uint4 *)values;
    HalfRun packed;
    RgRun run;

    memcpy(&packed, &bits, sizeof bits);
    UNROLLED_FOR (i, RG_RUN / 2) {
        run[2 * i] = __low2float(packed.pair[i]);
        run[2 * i + 1] = __high2float(packed.pair[i]);
    }
    return run;
}

RG_INLINE void run_store(__half *values, RgRun run)
{
    HalfRun packed;
    uint4 bits;

    UNROLLED_FOR (i, RG_RUN / 2)
        packed.pair[i] = __floats2half2_rn(run[2 * i], run[2 * i + 1]);
    memcpy(&bits, &packed, sizeof bits);
    *(uint4 *)values = bits;
}

RG_INLINE void run_accumulate(float *sums, RgRun run)
{
    UNROLLED_FOR (i, RG_RUN)
        rg_accumulate(&sums[i], run[i]);
}

#else

#define RG_UNROLL_SOME

typedef float RgRun __attribute__((vector_size(RG_RUN * sizeof(float))));

RG_INLINE float pixel_sum(float value)
{
    return value;
}

RG_INLINE RgRun run_load(const float *values)
{
    RgRun run;
    memcpy(&run, values, sizeof run);
    return run;
}

RG_INLINE void run_store(float *values, RgRun run)
{
    memcpy(values, &run, sizeof run);
}

RG_INLINE void run_accumulate(float *sums, RgRun run)
{
    run_store(sums, run_load(sums) + run);
}

#endif

/* How tensors are stored. Arithmetic is in floats either way. */
#ifdef RG_HALF
typedef __half RgValue;
#else
typedef float RgValue;
#endif

/* Shares a pixel's runs out among its team. `c` is each one's first channel. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `c` is being declared */
#ifdef __CUDACC__
#define RUNS_FOR(c, channels)                                                                      \
    for (int c = TEAM_RANK * RG_RUN; c < (channels); c += TEAM_SIZE * RG_RUN)
#else
#define RUNS_FOR(c, channels) for (int c = 0; c < (channels); c += RG_RUN)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

RG_INLINE int rg_whole_runs(int channels)
{
    return (channels + RG_RUN - 1) / RG_RUN * RG_RUN;
}

RG_INLINE RgRun run_zero(void)
{
    const RgRun zero = {0};
    return zero;
}

RG_INLINE float run_total(RgRun run)
{
    return run[0] + run[1] + run[2] + run[3] + (run[4] + run[5] + run[6] + run[7]);
}

RG_INLINE RgValue *run_at(const RgMemory *memory, const RgTensor *tensor, int pixel, int c)
{
    return (RgValue *)memory->values + (ptrdiff_t)tensor->offset * memory->batch +
           (ptrdiff_t)pixel * tensor->channels + c;
}

RG_INLINE RgRun run_get(const RgMemory *memory, const RgTensor *tensor, int pixel, int c)
{
    return run_load(run_at(memory, tensor, pixel, c));
}

/* Zeros if the tensor is absent. */
RG_INLINE RgRun run_get_any(const RgMemory *memory, const RgTensor *tensor, int pixel, int c)
{
    return tensor->channels ? run_get(memory, tensor, pixel, c) : run_zero();
}

RG_INLINE void run_put(const RgMemory *memory, const RgTensor *tensor, int pixel, int c, RgRun run)
{
    run_store(run_at(memory, tensor, pixel, c), run);
}

RG_INLINE RgRun run_weight(const RgMemory *memory, int offset)
{
    return run_load(memory->weights + offset);
}

/* Where a pixel lies in the batch. */
typedef struct {
    int sample, y, x;
} RgSpot;

RG_INLINE RgSpot rg_spot(const RgTensor *tensor, int pixel)
{
    const unsigned row = (unsigned)pixel / (unsigned)tensor->width;
    const RgSpot spot = {(int)(row / (unsigned)tensor->height),
                         (int)(row % (unsigned)tensor->height), pixel - (int)row * tensor->width};
    return spot;
}

RG_INLINE int rg_pixel_number(const RgTensor *tensor, int sample, int y, int x)
{
    return (sample * tensor->height + y) * tensor->width + x;
}

RG_INLINE int rg_clamp_int(int value, int low, int high)
{
    return value < low ? low : rg_min_int(value, high);
}
