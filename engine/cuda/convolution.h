/* A graph's convolutions on cuDNN: the matrix products alone, without bias or activation. */
#pragma once

#include "driver.h"
#include "engine/graph.h"

#include <cudnn.h>

gboolean rg_cudnn_check(cudnnStatus_t status, const char *call, GError **error);
#define CUDNN(function, ...) rg_cudnn_check(function(__VA_ARGS__), #function, error)

typedef enum {
    RG_FP32,
    RG_TF32, /* products are rounded to 10 bits, which is enough for training */
    RG_FP16, /* tensors and weights are stored so; sums are still floats */
} RgPrecision;

/* `usual`, unless REGRADE_CUDA_PRECISION is "fp32". */
RgPrecision rg_precision(RgPrecision usual);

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

RgConvolutions *rg_convolutions_new(const RgGraph *graph, int batch, RgPrecision precision,
                                    GError **error);
void rg_convolutions_free(RgConvolutions *all);

/* Makes the workspace at least this large. */
gboolean rg_convolutions_reserve(RgConvolutions *all, size_t size, GError **error);

gboolean rg_convolve(const RgConvolutions *all, const RgGraph *graph, guint index,
                     const RgMemory *memory, CUstream stream, GError **error);

enum {
    RG_MOST_WORKSPACE = 256 << 20 /* bytes; some algorithms would take gigabytes for a frame */
};

/* Sets `best` to the first of cuDNN's `count` `ranked` algorithms for which the `query` of its
 * workspace succeeds with a `size` within the limit, or else to the last. The ranking's own status
 * and size may be for another precision than ours. */
#define RG_FIRST_WORKING(best, ranked, count, size, query)                                         \
    for (int rank = 0; rank < (count); rank++) {                                                   \
        (best) = (ranked)[rank].algo;                                                              \
        if ((query) == CUDNN_STATUS_SUCCESS && (size) <= RG_MOST_WORKSPACE)                        \
            break;                                                                                 \
    }
