/* Runs a planned graph, on the CPU or on CUDA. */
#pragma once

#include "frame.h"
#include "graph/graph.h"
#include "kernels/layers/frame.h"

typedef struct RgExecutor RgExecutor;

struct RgExecutor {
    const RgGraph *graph;
    RgMemory memory; /* on the executor's device */

    /* Runs the graph on an input in host memory, or with NULL on the one that `memory` holds. */
    gboolean (*run)(RgExecutor *self, const float *input, int threads, GError **error);
    /* Copies a tensor out after that, if the plan has kept it. */
    gboolean (*read)(RgExecutor *self, const RgTensor *tensor, float *values, GError **error);
    /* Runs an image-to-image graph on a frame of its size. */
    gboolean (*render)(RgExecutor *self, const RgRenderJob *job, RgWhere where, int threads,
                       GError **error);
    void (*free)(RgExecutor *self);
};

/* The graph and the weights are borrowed. With `half` a GPU stores tensors as fp16, and the
 * executor can only render. */
typedef RgExecutor *RgExecutorNew(const RgGraph *graph, float *weights, bool half,
                                  const RegradeOptions *options, GError **error);

RgExecutorNew rg_cpu_executor_new, rg_cuda_executor_new;

/* For the trainer: each tensor holds `batch` samples. */
RgExecutor *rg_cpu_executor_new_batched(const RgGraph *graph, float *weights, int batch,
                                        GError **error);

/* The CPU does an operation in strips of this many tasks, whose patches stay in the cache. */
enum { RG_STRIP = 512 };

static inline void rg_executor_free(RgExecutor *executor)
{
    executor->free(executor);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgExecutor, rg_executor_free)

static inline RgFrameJob rg_frame_job(const RgGraph *graph, const RgRenderJob *job)
{
    return (RgFrameJob){*job, rg_layouts[job->in.layout], rg_conversion(&job->in.coding),
                        graph->input, graph->output};
}
