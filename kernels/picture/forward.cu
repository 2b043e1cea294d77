/* A row of a block is the team for one task. Built twice: with RG_HALF, tensors are fp16. */
#include "forward.h"
#include "frame.h"

#define STEP_KERNEL(name, step)                                                                    \
    extern "C" __global__ void step_##name(const __grid_constant__ RgOp op,                        \
                                           const __grid_constant__ RgMemory memory, int tasks)     \
    {                                                                                              \
        __builtin_assume(op.kind == RG_OP_##name);                                                 \
        if (own_task() < tasks)                                                                    \
            step(&op, &memory, own_task());                                                        \
    }
RG_PICTURE_STEPS(STEP_KERNEL)

extern "C" __global__ void unpack(const __grid_constant__ RgPictureJob job,
                                  const __grid_constant__ RgMemory memory, int sites)
{
    if (own_task() < sites)
        rg_unpack_site(&job, &memory, own_task());
}

extern "C" __global__ void pack(const __grid_constant__ RgPictureJob job,
                                const __grid_constant__ RgMemory memory, int sites)
{
    if (own_task() < sites)
        rg_pack_site(&job, &memory, own_task());
}

/* Gives cuDNN the weights in the tensors' own type. */
extern "C" __global__ void convert(RgValue *to, const float *from, int runs)
{
    if (own_task() < runs)
        run_store(to + own_task() * RG_RUN, run_load(from + own_task() * RG_RUN));
}
