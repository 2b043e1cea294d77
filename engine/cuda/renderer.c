#include "renderer.h"

#include "kernels/launch.h"
#include "support.h"

enum { LEAST_BAND_PIXELS = 1 << 19 /* a smaller band costs more in calls than it gains */ };

__attribute__((visibility("default")))
const RgBackend rg_cuda_backend = {REGRADE_BACKEND_CUDA, rg_cuda_renderer_new, rg_cuda_analyser_new,
                                   rg_cuda_executor_new, rg_cuda_can_run};

static const RgPlacedGrade *upload(RgRenderer *base, const RgPlacedGrade *grade, GError **error)
{
    RgCudaRenderer *self = (RgCudaRenderer *)base;
    RG_IN_CONTEXT(&self->queue.context);

    return rg_queue_copy(&self->queue, self->uploaded, grade, sizeof *grade, error) ? self->uploaded
                                                                                    : NULL;
}

static void *reserve(RgRenderer *base, gsize size, GError **error)
{
    RgCudaRenderer *self = (RgCudaRenderer *)base;
    RG_IN_CONTEXT(&self->queue.context);

    if (!CU(cuEventSynchronize, self->queue.done))
        return NULL;
    cuMemFree(rg_address(g_steal_pointer(&self->reserved)));
    return rg_device_alloc(&self->reserved, size, error) ? self->reserved : NULL;
}

static gboolean enqueue_denoising(const RgShared *kernels, RgRenderJob *job, CUstream stream,
                                  GError **error)
{
    gboolean fine = TRUE;

    for (int pass = 0; fine && pass < RG_DENOISE_PASSES; pass++)
        fine = RG_LAUNCH(pass == 0                 ? kernels->import[job->in.layout]
                         : pass == RG_PASS_MEASURE ? kernels->measure
                                                   : kernels->denoise,
                         rg_denoise_tasks(&job->denoise, pass, RG_DENOISE_ROWS), RG_DENOISE_THREADS,
                         stream, job, &pass);
    return fine;
}

static gboolean enqueue_rows(void *data, RgRenderJob *job, int first, int end, CUstream stream,
                             GError **error)
{
    const RgShared *kernels = data;
    const int blocks = end - first;
    /* Thread blocks that are small enough all run at once, and none is left for a second wave. */
    const int each = (blocks + kernels->multiprocessors - 1) / kernels->multiprocessors;
    const int threads =
        CLAMP(RG_THREADS_PER_MULTIPROCESSOR / each / 32 * 32, 64, RG_RENDER_THREADS);

    return (!job->denoise.measures || enqueue_denoising(kernels, job, stream, error)) &&
           RG_LAUNCH(kernels->render[job->in.layout], blocks, threads, stream, job, &first);
}

static gboolean render(RgRenderer *base, RgRenderJob *job, RgWhere where, G_GNUC_UNUSED int threads,
                       GError **error)
{
    RgCudaRenderer *self = (RgCudaRenderer *)base;
    /* The denoiser needs the whole frame at once. */
    const int bands =
        job->denoise.measures
            ? 1
            : CLAMP(job->in.width * job->in.height / LEAST_BAND_PIXELS, 1, RG_MOST_BANDS);
    RG_IN_CONTEXT(&self->queue.context);

    return rg_queue_render(&self->queue, *job, where, bands, enqueue_rows, self->kernels, error);
}

static void renderer_free(RgRenderer *base)
{
    RgCudaRenderer *self = (RgCudaRenderer *)base;

    {
        RG_IN_CONTEXT(&self->queue.context);
        rg_queue_drain(&self->queue);
        cuMemFree(rg_address(self->uploaded));
        cuMemFree(rg_address(self->reserved));
        g_clear_pointer(&self->kernels, rg_shared_release);
    }
    rg_queue_close(&self->queue);
    g_free(self);
}

RgRenderer *rg_cuda_renderer_new(const RegradeOptions *options, GError **error)
{
    RgCudaRenderer *self = g_new0(RgCudaRenderer, 1);

    self->base = (RgRenderer){upload, reserve, render, renderer_free, rg_cuda_pinner_new};
    if (rg_queue_open(&self->queue, options, error)) {
        RG_IN_CONTEXT(&self->queue.context);
        self->kernels = rg_shared_acquire(self->queue.context.handle, NULL, error);
        if (self->kernels && rg_device_alloc(&self->uploaded, sizeof *self->uploaded, error))
            return &self->base;
    }
    renderer_free(&self->base);
    return NULL;
}
