/* The executor on CUDA, which also unpacks and packs frames. Layers are launched one by one,
 * as cuDNN's could enter a CUDA graph only by a capture: see rg_add_kernel_node(). */
#include "engine/executor.h"

#include "network.h"
#include "queue.h"
#include "render.h"

typedef struct {
    RgExecutor base;
    RgContext context;
    RgCudaNetwork *network;
    RgQueue queue;
    RgStaging staging;
} CudaExecutor;

static gboolean run(RgExecutor *base, const float *input, G_GNUC_UNUSED int threads, GError **error)
{
    CudaExecutor *self = (CudaExecutor *)base;
    const RgTensor *tensor = &base->graph->input;
    RG_IN_CONTEXT(&self->context);

    return (!input || CU(cuMemcpyHtoDAsync, rg_address(rg_pixel(&base->memory, tensor, 0)), input,
                         rg_tensor_bytes(tensor), self->queue.own)) &&
           rg_cuda_network_forward(self->network, self->queue.own, error) &&
           CU(cuStreamSynchronize, self->queue.own);
}

static gboolean read_tensor(RgExecutor *base, const RgTensor *tensor, float *values, GError **error)
{
    CudaExecutor *self = (CudaExecutor *)base;
    RG_IN_CONTEXT(&self->context);

    return CU(cuMemcpyDtoHAsync, values, rg_address(rg_pixel(&base->memory, tensor, 0)),
              rg_tensor_bytes(tensor), self->queue.own) &&
           CU(cuStreamSynchronize, self->queue.own);
}

static gboolean enqueue_render(CudaExecutor *self, const RgRenderJob *job, CUstream stream,
                               GError **error)
{
    RgCudaNetwork *network = self->network;
    RgFrameJob own = rg_frame_job(network->graph, job);
    int sites = rg_site_count(&job->in);

    return RG_LAUNCH_TEAMS(network->unpack, sites, 1, stream, &own, &network->memory, &sites) &&
           rg_cuda_network_forward(network, stream, error) &&
           RG_LAUNCH_TEAMS(network->pack, sites, 1, stream, &own, &network->memory, &sites);
}

static gboolean render_host(CudaExecutor *self, const RgRenderJob *job, CUstream stream,
                            GError **error)
{
    RgRenderJob staged = *job;

    if (!rg_staging_place(&self->staging, &job->in, &staged.out, error))
        return FALSE;
    staged.in.planes = staged.out;
    const gboolean fine = rg_copy_frame(&job->in, &staged.out, &job->in.planes, stream, error) &&
                          enqueue_render(self, &staged, stream, error) &&
                          rg_copy_frame(&job->in, &job->out, &staged.out, stream, error);
    /* Even after a failure, no copy may still be using the caller's frame. */
    return rg_cuda_check(cuStreamSynchronize(stream), "cuStreamSynchronize", fine ? error : NULL) &&
           fine;
}

static gboolean render(RgExecutor *base, const RgRenderJob *job, RgWhere where,
                       G_GNUC_UNUSED int threads, GError **error)
{
    CudaExecutor *self = (CudaExecutor *)base;
    RG_IN_CONTEXT(&self->context);
    CUstream stream = rg_queue_begin(&self->queue, where, error);

    if (!stream)
        return FALSE;
    if (!where.on_device)
        return render_host(self, job, stream, error);
    return enqueue_render(self, job, stream, error) && rg_queue_end(&self->queue, where, error);
}

static void release(CudaExecutor *self)
{
    RG_IN_CONTEXT(&self->context);

    rg_queue_clear(&self->queue);
    rg_staging_clear(&self->staging);
    g_clear_pointer(&self->network, rg_cuda_network_free);
}

static void executor_free(RgExecutor *base)
{
    CudaExecutor *self = (CudaExecutor *)base;

    release(self);
    rg_context_close(&self->context);
    g_free(self);
}

static gboolean prepare(CudaExecutor *self, const float *weights, RgPrecision precision,
                        GError **error)
{
    RG_IN_CONTEXT(&self->context);

    self->network = rg_cuda_network_new(self->base.graph, weights, 1, precision, false, error);
    if (self->network)
        self->base.memory = self->network->memory;
    return self->network && rg_queue_init(&self->queue, error);
}

RgExecutor *rg_cuda_executor_new(const RgGraph *graph, float *weights, bool half,
                                 const RegradeOptions *options, GError **error)
{
    CudaExecutor *self = g_new0(CudaExecutor, 1);

    self->base = (RgExecutor){graph, {0}, run, read_tensor, render, executor_free};
    if (rg_context_open(&self->context, options, error) &&
        prepare(self, weights, half ? rg_precision(RG_FP16) : RG_FP32, error))
        return &self->base;
    executor_free(&self->base);
    return NULL;
}
