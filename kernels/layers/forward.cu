/* A kernel for each operation. Each row of a thread block is the team for one task.
 * Built twice: with RG_HALF, tensors are fp16. */
#include "forward.h"
#include "frame.h"

#define FORWARD_KERNEL(name, pass, backward)                                                       \
    extern "C" __global__ void forward_##name(const __grid_constant__ RgOp op,                     \
                                              const __grid_constant__ RgMemory memory, int tasks)  \
    {                                                                                              \
        __builtin_assume(op.kind == RG_OP_##name);                                                 \
        if (own_task() < tasks)                                                                    \
            pass(&op, &memory, own_task());                                                        \
    }
RG_OPS(FORWARD_KERNEL)

extern "C" __global__ void unpack(const __grid_constant__ RgFrameJob job,
                                  const __grid_constant__ RgMemory memory, int blocks)
{
    if (own_task() < blocks)
        rg_unpack_block(&job, &memory, own_task());
}

extern "C" __global__ void pack(const __grid_constant__ RgFrameJob job,
                                const __grid_constant__ RgMemory memory, int blocks)
{
    if (own_task() < blocks)
        rg_pack_block(&job, &memory, own_task());
}

/* Gives cuDNN the weights in the tensors' own type. */
extern "C" __global__ void convert(RgValue *to, const float *from, int vectors)
{
    if (own_task() < vectors)
        vector_store(to + own_task() * RG_VECTOR, vector_load(from + own_task() * RG_VECTOR));
}
