#include "engine/backend.h"

#include "kernels/cpu.h"
#include "workers.h"

enum { SLICE_BLOCK_ROWS = 32 };

typedef struct {
    RgRenderer base;
    const RgKernels *kernels;
    RgWorkers *workers;
    const RgRenderJob *job;
    RgPlacedGrade uploaded;
} CpuRenderer;

static const RgPlacedGrade *upload(RgRenderer *base, const RgPlacedGrade *grade,
                                   G_GNUC_UNUSED GError **error)
{
    return memcpy(&((CpuRenderer *)base)->uploaded, grade, sizeof *grade);
}

static void render_slice(void *data, int slice)
{
    const CpuRenderer *self = data;
    const RgRenderJob *job = self->job;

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
    rg_workers_run(self->workers,
                   (rg_block_row_count(&job->in) + SLICE_BLOCK_ROWS - 1) / SLICE_BLOCK_ROWS,
                   render_slice, self);
    return TRUE;
}

static void renderer_free(RgRenderer *base)
{
    rg_workers_free(((CpuRenderer *)base)->workers);
    g_free(base);
}

RgRenderer *rg_cpu_renderer_new(G_GNUC_UNUSED const RegradeOptions *options,
                                G_GNUC_UNUSED GError **error)
{
    CpuRenderer *self = g_new(CpuRenderer, 1);

    *self = (CpuRenderer){{upload, render, renderer_free}, rg_kernels(), rg_workers_new(1)};
    return &self->base;
}
