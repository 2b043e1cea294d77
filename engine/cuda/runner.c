/* A picture network as one CUDA graph, between kernels that unpack and pack the frame. */
#include "engine/papers/runner.h"

#include "picture.h"
#include "render.h"

typedef struct {
    RgRunner base;
    RgContext context;
    float *weights;
    RgCudaPicture *network;
    CUgraphExec forward;
    CUstream own_stream;
    CUevent done; /* the end of the last render, which may be on another stream than the next */
    RgStaging staging;
} CudaRunner;

static gboolean run(RgRunner *base, const float *input, G_GNUC_UNUSED int threads, GError **error)
{
    CudaRunner *self = (CudaRunner *)base;
    const RgTensor *tensor = &self->network->graph->input;
    RG_IN_CONTEXT(&self->context);

    return CU(cuMemcpyHtoDAsync, rg_address(rg_pixel(&self->network->memory, tensor, 0)), input,
              rg_tensor_bytes(tensor), self->own_stream) &&
           CU(cuGraphLaunch, self->forward, self->own_stream) &&
           CU(cuStreamSynchronize, self->own_stream);
}

static gboolean read_tensor(RgRunner *base, const RgTensor *tensor, float *values, GError **error)
{
    CudaRunner *self = (CudaRunner *)base;
    RG_IN_CONTEXT(&self->context);

    return CU(cuMemcpyDtoHAsync, values, rg_address(rg_pixel(&self->network->memory, tensor, 0)),
              rg_tensor_bytes(tensor), self->own_stream) &&
           CU(cuStreamSynchronize, self->own_stream);
}

static gboolean enqueue_render(CudaRunner *self, const RgRenderJob *job, CUstream stream,
                               GError **error)
{
    RgCudaPicture *network = self->network;
    RgPictureJob own = rg_picture_job(network->graph, job);
    int sites = rg_site_count(&job->in);

    return CU(cuStreamWaitEvent, stream, self->done, 0) &&
           RG_LAUNCH_TEAMS(network->unpack, sites, RG_RUN, stream, &own, &network->memory,
                           &sites) &&
           CU(cuGraphLaunch, self->forward, stream) &&
           RG_LAUNCH_TEAMS(network->pack, sites, RG_RUN, stream, &own, &network->memory, &sites) &&
           CU(cuEventRecord, self->done, stream);
}

static gboolean render_host(CudaRunner *self, const RgRenderJob *job, GError **error)
{
    CUstream stream = self->own_stream;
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

    if (!where.on_device)
        return render_host(self, job, error);
    if (where.cuda_stream)
        return enqueue_render(self, job, where.cuda_stream, error);
    return enqueue_render(self, job, self->own_stream, error) &&
           CU(cuStreamSynchronize, self->own_stream);
}

static void release(CudaRunner *self)
{
    RG_IN_CONTEXT(&self->context);

    if (self->done)
        cuEventSynchronize(self->done);
    rg_staging_clear(&self->staging);
    g_clear_pointer(&self->forward, cuGraphExecDestroy);
    g_clear_pointer(&self->done, cuEventDestroy);
    g_clear_pointer(&self->own_stream, cuStreamDestroy);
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

    /* The stream is a blocking one, as others may have left work on a frame in the NULL stream. */
    if (!rg_device_alloc(&self->weights, size, error) ||
        !CU(cuMemcpyHtoD, rg_address(self->weights), weights, size) ||
        !CU(cuStreamCreate, &self->own_stream, CU_STREAM_DEFAULT) ||
        !CU(cuEventCreate, &self->done, CU_EVENT_DISABLE_TIMING))
        return FALSE;
    self->network = rg_cuda_picture_new(graph, self->weights, 1, half ? RG_FP16 : RG_FP32, error);
    self->forward =
        self->network ? rg_graph_record(rg_cuda_picture_forward, self->network, error) : NULL;
    return self->forward != NULL;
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
