/* Runs a video network on a batch, for the trainer. All of this needs the context to be current. */
#pragma once

#include "convolutions.h"

typedef struct {
    const RgGraph *graph;
    CUmodule module;
    CUfunction forward;
    RgMemory memory;
    RgConvolutions *convolutions;
} RgCudaNetwork;

/* The graph and the weights, which lie on the device, are borrowed. */
RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, float *weights, int batch, GError **error);
void rg_cuda_network_free(RgCudaNetwork *network);

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error);

/* For a kernel whose block takes one pixel of an operation. */
static inline int rg_op_threads(const RgOp *op)
{
    return MIN((op->out.channels + 31) / 32 * 32, 256);
}
