/* A planned graph on the GPU, with a launch for each operation and cuDNN for the matrix products.
 * All of this needs the context to be current. A stream's video network is scheduled by chains.h
 * instead, which needs no cuDNN. */
#pragma once

#include "convolutions.h"

typedef struct {
    const RgGraph *graph;
    CUmodule module;
    CUfunction forward[RG_OP_KINDS], unpack, pack, convert;
    RgMemory memory;
    void *half_weights; /* for cuDNN, if tensors are fp16 */
    RgConvolutions *convolutions;
} RgCudaNetwork;

/* The graph is borrowed, and the weights are copied from the host. In fp16 they must not change
 * after that, and the batch is 1. */
RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, const float *weights, int batch,
                                   RgPrecision precision, bool training, GError **error);
void rg_cuda_network_free(RgCudaNetwork *network);

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error);

/* Finds the kernel of each kind of operation for a pass: "forward" or "backward". */
gboolean rg_op_kernels_load(CUmodule *module, const void *fatbin, const char *pass,
                            CUfunction kernels[RG_OP_KINDS], GError **error);

enum { RG_WARP_THREADS = 32 };

/* The team of an operation that works in vectors. pixel_sum() limits it to a warp. */
static inline int rg_vector_team(const RgOp *op)
{
    return MIN(rg_whole_vectors(op->out.channels) / RG_VECTOR, RG_WARP_THREADS);
}

/* Launches a kernel of kernels/layers, with a team of about `threads` for each task. */
gboolean rg_launch_teams(CUfunction kernel, int tasks, int threads, CUstream stream,
                         void **arguments, GError **error);
#define RG_LAUNCH_TEAMS(kernel, tasks, threads, stream, ...)                                       \
    rg_launch_teams(kernel, tasks, threads, stream, (void *[]){__VA_ARGS__}, error)
