/* Runs a graph on the GPU. All of this needs the context to be current. */
#pragma once

#include "chains.h"
#include "convolution.h"

typedef struct {
    CUmodule module;
    CUfunction forward, chain;
} RgNetworkKernels;

gboolean rg_network_kernels_load(RgNetworkKernels *kernels, GError **error);

typedef struct {
    const RgGraph *graph;
    const RgNetworkKernels *kernels;
    RgMemory memory;
    RgBranch branch;
    RgConvolutions *convolutions; /* NULL while all operations are chained */
} RgCudaNetwork;

/* The graph, the kernels and the weights, which lie on the device, are borrowed. For inference a
 * small graph runs as chains of operations, unless REGRADE_CUDA_NETWORK is "cudnn". */
RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, const RgNetworkKernels *kernels,
                                   float *weights, int batch, bool training, GError **error);
void rg_cuda_network_free(RgCudaNetwork *network);

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error);

/* For a kernel whose block takes one pixel of an operation. */
static inline int rg_op_threads(const RgOp *op)
{
    return MIN((op->out.channels + 31) / 32 * 32, 256);
}
