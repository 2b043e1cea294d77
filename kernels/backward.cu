/* A block is the team for one output pixel. */
#include "backward.h"

extern "C" __global__ void backward(const __grid_constant__ RgOp op,
                                    const __grid_constant__ RgMemory memory,
                                    const __grid_constant__ RgMemory grads)
{
    rg_backward(&op, &memory, &grads, (int)blockIdx.x);
}
