/* A kernel for each operation. Each row of a thread block is the team for one output pixel. */
#include "backward.h"

#define BACKWARD_KERNEL(name, forward, pass)                                                       \
    extern "C" __global__ void backward_##name(const __grid_constant__ RgOp op,                    \
                                               const __grid_constant__ RgMemory memory,            \
                                               const __grid_constant__ RgMemory grads, int pixels) \
    {                                                                                              \
        if (own_task() < pixels)                                                                   \
            pass(&op, &memory, &grads, own_task());                                                \
    }
RG_OPS(BACKWARD_KERNEL)
