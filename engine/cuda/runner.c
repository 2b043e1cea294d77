/* A picture network, between kernels that unpack and pack the frame. Its layers are launched one by
 * one, as cuDNN's could enter a CUDA graph only by a capture: see rg_add_kernel_node(). */
#include "engine/papers/runner.h"

#include "picture.h"
#include "queue.h"
#include "render.h"

typedef struct {
    RgRunner base;
    RgContext context;
    float *weights;
    RgCudaPicture *network;
    RgQueue queue;
    RgStaging staging;
} CudaRunner;

static gboolean run(RgRunner *base, const float *input, G_GNUC_UNUSED int threads, GError **error)
{
    CudaRunner *self = (CudaRunner *)base;
    const RgTensor *tensor = &self->network->graph->input;
    RG_IN_CONTEXT(&self->context);

    return CU(cuMemcpyHtoDAsync, rg_address(rg_pixel(&self->network->memory, tensor, 0)), input,
              rg_tensor_bytes(tensor), self->queue.own) &&
           rg_cuda_picture_forward(self->network, self->queue.own, error) &&
           CU(cuStreamSynchronize, self->queue.own);
}

static gboolean read_tensor(RgRunner *base, const RgTensor *tensor, float *values, GError **error)
{
    CudaRunner *self = (CudaRunner *)base;
    RG_IN_CONTEXT(&self->context);

    return CU(cuMemcpyDtoHAsync, values, rg_address(rg_pixel(&self->network->memory, tensor, 0)),
              rg_tensor_bytes(tensor), self->queue.own) &&
           CU(cuStreamSynchronize, self->queue.own);
}

static gboolean enqueue_render(CudaRunner *self, const RgRenderJob *job, CUstream stream,
                               GError **error)
{
    RgCudaPicture *network = self->network;
    RgPictureJob own = rg_picture_job(network->graph, job);
    int sites = rg_site_count(&job->in);

    return RG_LAUNCH_TEAMS(network->unpack, sites, RG_RUN, stream, &own, &network->memory,
                           &sites) &&
           rg_cuda_picture_forward(network, stream, error) &&
           RG_LAUNCH_TEAMS(network->pack, sites, RG_RUN, stream, &own, &network->memory, &sites);
}

static gboolean render_host(CudaRunner *self, const RgRenderJob *job, CUstream stream,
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

static gboolean render(RgRunner *base, const RgRenderJob *job, RgWhere where,
                       G_GNUC_UNUSED int threads, GError **error)
{
    CudaRunner *self = (CudaRunner *)base;
    RG_IN_CONTEXT(&self->context);
    CUstream stream = rg_queue_begin(&self->queue, where, error);

    if (!stream)
        return FALSE;
    if (!where.on_device)
        return render_host(self, job, stream, error);
    return enqueue_render(self, job, stream, error) && rg_queue_end(&self->queue, where, error);
}

static void release(CudaRunner *self)
{
    RG_IN_CONTEXT(&self->context);

    rg_queue_clear(&self->queue);
    rg_staging_clear(&self->staging);
    g_clear_pointer(&self->network, rg_cuda_picture_free);
    cuMemFree(rg_address(self->weights));
}

static void runner_free(RgRunner *base)
{
    CudaRunner *self = (CudaRunner *)base;

    release(self);
    rg_context_close(&self->context);
    g_free(self);
}

static gboolean prepare(CudaRunner *self, const RgGraph *graph, const float *weights, bool half,
                        GError **error)
{
    const gsize size = (gsize)graph->weights * sizeof(float);
    RG_IN_CONTEXT(&self->context);

    if (!rg_device_copy_of(&self->weights, weights, size, error) ||
        !rg_queue_init(&self->queue, error))
        return FALSE;
    self->network = rg_cuda_picture_new(graph, self->weights, 1,
                                        half ? rg_precision(RG_FP16) : RG_FP32, false, error);
    return self->network != NULL;
}

RgRunner *rg_cuda_runner_new(const RgGraph *graph, float *weights, bool half,
                             const RegradeOptions *options, GError **error)
{
    CudaRunner *self = g_new0(CudaRunner, 1);

    self->base = (RgRunner){run, read_tensor, render, runner_free};
    if (rg_context_open(&self->context, options, error) &&
        prepare(self, graph, weights, half, error))
        return &self->base;
    runner_free(&self->base);
    return NULL;
}
