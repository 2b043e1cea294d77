/* Runs a planned picture network, on the CPU or on CUDA. */
#pragma once

#include "engine/backend.h"
#include "kernels/picture/frame.h"

typedef struct RgRunner RgRunner;

struct RgRunner {
    /* Runs the graph on an input in host memory. */
    gboolean (*run)(RgRunner *self, const float *input, int threads, GError **error);
    /* Copies a tensor out after that, if the plan has kept it. */
    gboolean (*read)(RgRunner *self, const RgTensor *tensor, float *values, GError **error);
    /* Runs the graph on a frame of its size. */
    gboolean (*render)(RgRunner *self, const RgRenderJob *job, RgWhere where, int threads,
                       GError **error);
    void (*free)(RgRunner *self);
};

/* The graph and the weights are borrowed. With `half` a GPU stores tensors as fp16, and the runner
 * can only render. */
typedef RgRunner *RgRunnerNew(const RgGraph *graph, float *weights, bool half,
                              const RegradeOptions *options, GError **error);

RgRunnerNew rg_cpu_runner_new;
__attribute__((visibility("default"))) RgRunnerNew rg_cuda_runner_new; /* in a module */

static inline void rg_runner_free(RgRunner *runner)
{
    runner->free(runner);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgRunner, rg_runner_free)

static inline gsize rg_tensor_bytes(const RgTensor *tensor)
{
    return (gsize)rg_pixels(tensor) * (gsize)tensor->channels * sizeof(float);
}

static inline RgPictureJob rg_picture_job(const RgGraph *graph, const RgRenderJob *job)
{
    return (RgPictureJob){*job, rg_layouts[job->in.layout], graph->input, graph->output};
}
