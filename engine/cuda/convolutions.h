/* A graph's convolutions as matrix products alone, without bias or activation. They come from a
 * module of their own, the only one that needs cuDNN. The context must be current. */
#pragma once

#include "driver.h"
#include "engine/graph/graph.h"

typedef enum {
    RG_FP32,
    RG_TF32, /* products are rounded to 10 bits, which is enough for training */
    RG_FP16, /* tensors and weights are stored so; sums are still floats */
} RgPrecision;

/* `usual`, unless REGRADE_CUDA_PRECISION is "fp32". */
RgPrecision rg_precision(RgPrecision usual);

typedef struct RgConvolutions RgConvolutions;

/* `index` is the number of one of the graph's operations. */
struct RgConvolutions {
    gboolean (*forward)(RgConvolutions *self, guint index, const RgMemory *memory, CUstream stream,
                        GError **error);
    /* Adds to the gradients of the weights, and of any input but the graph's own. */
    gboolean (*backward)(RgConvolutions *self, guint index, const RgMemory *memory,
                         const RgMemory *grads, CUstream stream, GError **error);
    void (*free)(RgConvolutions *self);
};

/* The graph is borrowed. Without `training` there is no backward pass. */
typedef RgConvolutions *RgConvolutionsNew(const RgGraph *graph, int batch, RgPrecision precision,
                                          bool training, GError **error);

RgConvolutionsNew rg_convolutions_new; /* opens the module, and calls the next */
__attribute__((visibility("default"))) RgConvolutionsNew rg_cudnn_convolutions_new;

static inline void rg_convolutions_free(RgConvolutions *convolutions)
{
    convolutions->free(convolutions);
}
