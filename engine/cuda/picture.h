/* Runs a picture network on the GPU. All of this needs the context to be current. */
#pragma once

#include "convolutions.h"

typedef struct {
    const RgGraph *graph;
    CUmodule module;
    CUfunction steps[RG_OP_KINDS], unpack, pack, convert;
    RgMemory memory;
    void *half_weights; /* for cuDNN, if tensors are fp16 */
    RgConvolutions *convolutions;
} RgCudaPicture;

/* The graph and the weights, which lie on the device, are borrowed. In fp16 the weights must not
 * change, and the batch is 1. */
RgCudaPicture *rg_cuda_picture_new(const RgGraph *graph, float *weights, int batch,
                                   RgPrecision precision, bool training, GError **error);
void rg_cuda_picture_free(RgCudaPicture *network);

gboolean rg_cuda_picture_forward(RgCudaPicture *network, CUstream stream, GError **error);

/* Launches a kernel of kernels/picture, with a team for each task that suits these channels. */
gboolean rg_launch_teams(CUfunction kernel, int tasks, int channels, CUstream stream,
                         void **arguments, GError **error);
#define RG_LAUNCH_TEAMS(kernel, tasks, channels, stream, ...)                                      \
    rg_launch_teams(kernel, tasks, channels, stream, (void *[]){__VA_ARGS__}, error)
