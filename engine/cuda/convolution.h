/* A graph's convolutions on cuDNN: the matrix products alone, without bias or activation. */
#pragma once

#include "driver.h"
#include "engine/graph.h"

#include <cudnn.h>

gboolean rg_cudnn_check(cudnnStatus_t status, const char *call, GError **error);
#define CUDNN(function, ...) rg_cudnn_check(function(__VA_ARGS__), #function, error)

typedef struct {
    cudnnTensorDescriptor_t in, out;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t convolution;
    cudnnConvolutionFwdAlgo_t algorithm;
} RgConvolution;

typedef struct {
    cudnnHandle_t handle;
    void *workspace;
    size_t workspace_size;
    bool half;
    guint count;
    RgConvolution *of_op; /* by the operation's number */
} RgConvolutions;

/* With `exact` false, products may be rounded to TF32, which is enough for training. */
RgConvolutions *rg_convolutions_new(const RgGraph *graph, int batch, bool exact, GError **error);
/* For tensors and weights that are stored as fp16. Sums are still floats. */
RgConvolutions *rg_convolutions_new_half(const RgGraph *graph, GError **error);
void rg_convolutions_free(RgConvolutions *all);

/* Makes the workspace at least this large. */
gboolean rg_convolutions_reserve(RgConvolutions *all, size_t size, GError **error);

gboolean rg_convolve(const RgConvolutions *all, const RgGraph *graph, guint index,
                     const RgMemory *memory, CUstream stream, GError **error);

/* Sets `best` to the first of cuDNN's ranked `candidates` that works, or else to the first. */
#define RG_FIRST_WORKING(best, candidates, count)                                                  \
    for (int rank = (count); rank--;)                                                              \
        if ((candidates)[rank].status == CUDNN_STATUS_SUCCESS || rank == (count)-1)                \
    (best) = (candidates)[rank].algo
