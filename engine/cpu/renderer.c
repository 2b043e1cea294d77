#include "engine/backend.h"

#include "kernels/cpu.h"
#include "workers.h"

enum { SLICE_BLOCK_ROWS = 32, LAST_PASS = RG_DENOISE_PASSES - 1 };

typedef struct {
    RgRenderer base;
    const RgKernels *kernels;
    RgWorkers *workers;
    const RgRenderJob *job;
    int pass; /* of the denoiser */
    void *reserved;
    RgPlacedGrade uploaded;
} CpuRenderer;

static const RgPlacedGrade *upload(RgRenderer *base, const RgPlacedGrade *grade,
                                   G_GNUC_UNUSED GError **error)
{
    return memcpy(&((CpuRenderer *)base)->uploaded, grade, sizeof *grade);
}

/* Zeros, as vectors read past the ends of rows. */
static void *reserve(RgRenderer *base, gsize size, GError **error)
{
    CpuRenderer *self = (CpuRenderer *)base;

    g_free(self->reserved);
    self->reserved = g_try_malloc0(size);
    if (!self->reserved)
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "There is no room for the %zu MB that denoising takes; denoise=0 needs none",
                    size / 1000000);
    return self->reserved;
}

static void denoise_task(void *data, int task)
{
    const CpuRenderer *self = data;

    self->kernels->denoise(self->job, self->pass, task, SLICE_BLOCK_ROWS);
}

/* The denoiser's last pass is done here, so that its rows are still in the cache. */
static void render_slice(void *data, int slice)
{
    const CpuRenderer *self = data;
    const RgRenderJob *job = self->job;

    if (job->denoise.measures)
        self->kernels->denoise(job, LAST_PASS, slice, SLICE_BLOCK_ROWS);
    self->kernels->render[job->in.layout](
        job, slice * SLICE_BLOCK_ROWS,
        MIN((slice + 1) * SLICE_BLOCK_ROWS, rg_block_row_count(&job->in)));
}

static gboolean render(RgRenderer *base, RgRenderJob *job, G_GNUC_UNUSED RgWhere where, int threads,
                       G_GNUC_UNUSED GError **error)
{
    CpuRenderer *self = (CpuRenderer *)base;

    if (rg_workers_threads(self->workers) != threads) {
        rg_workers_free(self->workers);
        self->workers = rg_workers_new(threads);
    }
    self->job = job;
    for (self->pass = 0; job->denoise.measures && self->pass < LAST_PASS; self->pass++)
        rg_workers_run(self->workers, rg_denoise_tasks(&job->denoise, self->pass, SLICE_BLOCK_ROWS),
                       denoise_task, self);
    rg_workers_run(self->workers,
                   (rg_block_row_count(&job->in) + SLICE_BLOCK_ROWS - 1) / SLICE_BLOCK_ROWS,
                   render_slice, self);
    return TRUE;
}

static void renderer_free(RgRenderer *base)
{
    rg_workers_free(((CpuRenderer *)base)->workers);
    g_free(((CpuRenderer *)base)->reserved);
    g_free(base);
}

RgRenderer *rg_cpu_renderer_new(G_GNUC_UNUSED const RegradeOptions *options,
                                G_GNUC_UNUSED GError **error)
{
    CpuRenderer *self = g_new(CpuRenderer, 1);

    *self =
        (CpuRenderer){{upload, reserve, render, renderer_free}, rg_kernels(), rg_workers_new(1)};
    return &self->base;
}
