/* The executor on CUDA, which also unpacks and packs frames. Layers are launched one by one,
 * as cuDNN's could enter a CUDA graph only by a capture: see rg_add_kernel_node(). */
#include "engine/executor.h"

#include "network.h"
#include "queue.h"

typedef struct {
    RgExecutor base;
    RgCudaNetwork *network;
    RgQueue queue;
} CudaExecutor;

static gboolean run(RgExecutor *base, const float *input, G_GNUC_UNUSED int threads, GError **error)
{
    CudaExecutor *self = (CudaExecutor *)base;
    const RgTensor *tensor = &base->graph->input;
    RG_IN_CONTEXT(&self->queue.context);

    return (!input || CU(cuMemcpyHtoDAsync, rg_address(rg_pixel(&base->memory, tensor, 0)), input,
                         rg_tensor_bytes(tensor), self->queue.own[0])) &&
           rg_cuda_network_forward(self->network, self->queue.own[0], error) &&
           CU(cuStreamSynchronize, self->queue.own[0]);
}

static gboolean read_tensor(RgExecutor *base, const RgTensor *tensor, float *values, GError **error)
{
    CudaExecutor *self = (CudaExecutor *)base;
    RG_IN_CONTEXT(&self->queue.context);

    return rg_queue_copy(&self->queue, values, rg_pixel(&base->memory, tensor, 0),
                         rg_tensor_bytes(tensor), error);
}

/* The network needs the whole frame, so it takes one band. */
static gboolean enqueue_frame(void *data, RgRenderJob *job, G_GNUC_UNUSED int first,
                              G_GNUC_UNUSED int end, CUstream stream, GError **error)
{
    RgCudaNetwork *network = data;
    RgFrameJob own = rg_frame_job(network->graph, job);
    int blocks = rg_block_count(&job->in);

    return RG_LAUNCH_TEAMS(network->unpack, blocks, 1, stream, &own, &network->memory, &blocks) &&
           rg_cuda_network_forward(network, stream, error) &&
           RG_LAUNCH_TEAMS(network->pack, blocks, 1, stream, &own, &network->memory, &blocks);
}

static gboolean render(RgExecutor *base, const RgRenderJob *job, RgWhere where,
                       G_GNUC_UNUSED int threads, GError **error)
{
    CudaExecutor *self = (CudaExecutor *)base;
    RG_IN_CONTEXT(&self->queue.context);

    return rg_queue_render(&self->queue, *job, where, 1, enqueue_frame, self->network, error);
}

static void executor_free(RgExecutor *base)
{
    CudaExecutor *self = (CudaExecutor *)base;

    {
        RG_IN_CONTEXT(&self->queue.context);
        rg_queue_drain(&self->queue);
        g_clear_pointer(&self->network, rg_cuda_network_free);
    }
    rg_queue_close(&self->queue);
    g_free(self);
}

RgExecutor *rg_cuda_executor_new(const RgGraph *graph, float *weights, bool half,
                                 const RegradeOptions *options, GError **error)
{
    CudaExecutor *self = g_new0(CudaExecutor, 1);

    self->base = (RgExecutor){graph, {0}, run, read_tensor, render, executor_free};
    if (rg_queue_open(&self->queue, options, error)) {
        RG_IN_CONTEXT(&self->queue.context);
        self->network = rg_cuda_network_new(graph, weights, 1,
                                            half ? rg_precision(RG_FP16) : RG_FP32, false, error);
    }
    if (!self->network) {
        executor_free(&self->base);
        return NULL;
    }
    self->base.memory = self->network->memory;
    return &self->base;
}
