#include "backend.h"
#include "cpu/workers.h"
#include "executor.h"
#include "kernels/cpu.h"

enum { SLICE_SITE_ROWS = 32 };

typedef struct {
    RgBackend base;
    const RgHeads *heads;
    const RgKernels *kernels;
    RgExecutor *network;
    RgWorkers *workers;
    const RgRenderJob *job;
    RgAnalysis analysis;
} CpuBackend;

static gboolean analyse(RgBackend *base, G_GNUC_UNUSED const RgFrame *frame,
                        G_GNUC_UNUSED RgWhere where, const RgCues *cues, RgStatus *status,
                        GError **error)
{
    CpuBackend *self = (CpuBackend *)base;

    rg_analysis_watch(&self->analysis, cues);
    if (self->analysis.status.needs_network) {
        rg_analysis_prepare(&self->analysis, self->heads, &self->network->memory);
        if (!self->network->run(self->network, NULL, 1, error))
            return FALSE;
        rg_analysis_absorb(&self->analysis, self->heads, &self->network->memory);
    }
    *status = self->analysis.status;
    return TRUE;
}

static void render_slice(void *data, int slice)
{
    const CpuBackend *self = data;
    const RgRenderJob *job = self->job;

    self->kernels->render[job->in.layout](
        job, slice * SLICE_SITE_ROWS,
        MIN((slice + 1) * SLICE_SITE_ROWS, rg_site_row_count(&job->in)));
}

static gboolean render(RgBackend *base, RgRenderJob *job, G_GNUC_UNUSED RgWhere where, int threads,
                       G_GNUC_UNUSED GError **error)
{
    CpuBackend *self = (CpuBackend *)base;

    if (rg_workers_threads(self->workers) != threads) {
        rg_workers_free(self->workers);
        self->workers = rg_workers_new(threads);
    }
    job->placed = &self->analysis.RG_SHOWN;
    self->job = job;
    rg_workers_run(self->workers,
                   (rg_site_row_count(&job->in) + SLICE_SITE_ROWS - 1) / SLICE_SITE_ROWS,
                   render_slice, self);
    return TRUE;
}

static gboolean read_state(RgBackend *base, size_t offset, void *to, size_t size,
                           G_GNUC_UNUSED GError **error)
{
    memcpy(to, (char *)&((CpuBackend *)base)->analysis + offset, size);
    return TRUE;
}

static gboolean write_state(RgBackend *base, size_t offset, const void *from, size_t size,
                            G_GNUC_UNUSED GError **error)
{
    memcpy((char *)&((CpuBackend *)base)->analysis + offset, from, size);
    return TRUE;
}

static void backend_free(RgBackend *base)
{
    CpuBackend *self = (CpuBackend *)base;

    rg_workers_free(self->workers);
    rg_executor_free(self->network);
    g_free(self);
}

RgBackend *rg_cpu_backend_new(const RegradeModel *model, const RegradeOptions *options,
                              GError **error)
{
    RgExecutor *network = rg_cpu_executor_new(model->graph, model->weights, false, options, error);
    if (!network)
        return NULL;
    CpuBackend *self = g_new0(CpuBackend, 1);

    self->base = (RgBackend){
        &self->analysis.glance, analyse, render, read_state, write_state, NULL, backend_free};
    self->heads = &model->heads;
    self->kernels = rg_kernels();
    self->network = network;
    self->workers = rg_workers_new(1);
    return &self->base;
}
