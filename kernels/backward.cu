/* A block is the team for one output pixel. */
#include "backward.h"
#include "picture/backward.h"

extern "C" __global__ void backward(const __grid_constant__ RgOp op,
                                    const __grid_constant__ RgMemory memory,
                                    const __grid_constant__ RgMemory grads)
{
    rg_backward(&op, &memory, &grads, (int)blockIdx.x);
}

/* Here a row of a block is. */
extern "C" __global__ void picture_backward(const __grid_constant__ RgOp op,
                                            const __grid_constant__ RgMemory memory,
                                            const __grid_constant__ RgMemory grads, int pixels)
{
    if (own_task() < pixels)
        rg_picture_backward(&op, &memory, &grads, own_task());
}
