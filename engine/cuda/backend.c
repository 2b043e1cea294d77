/* A stream on the GPU. Its state stays there, and only an RgStatus comes back for each frame. */
#include "engine/backend.h"

#include "chains.h"
#include "kernels/launch.h"
#include "pinner.h"
#include "queue.h"
#include "render.h"

/* Host memory that the GPU reads and writes. */
typedef struct {
    RgGlance glance;
    RgStatus status;
} Mailbox;

typedef struct {
    RgBackend base;
    RgHeads heads;
    RgContext context;
    RgShared *shared;
    RgMemory network;
    RgAnalysis *analysis; /* on the device */
    Mailbox *mailbox;
    CUgraphExec predict; /* the network, and the absorbing of its output */
    RgQueue queue;
    RgStaging staging;
} CudaBackend;

static gboolean build_prediction(CudaBackend *self, GError **error)
{
    RgStatus *status = &self->mailbox->status;
    /* The kernel that prepares the input takes only the first three. */
    void *arguments[] = {&self->analysis, &self->heads, &self->network, &status};
    CUgraphNode last = NULL, absorb = NULL;
    CUgraph graph = NULL;

    const gboolean built =
        CU(cuGraphCreate, &graph, 0) &&
        rg_add_kernel_node(&last, graph, NULL, 0, self->shared->prepare, RG_PREPARE_BLOCKS,
                           RG_ANALYSIS_THREADS, arguments, error) &&
        rg_chains_add(self->shared, &self->network, graph, &last, error) &&
        rg_add_kernel_node(&absorb, graph, &last, 1, self->shared->absorb, 1, RG_ANALYSIS_THREADS,
                           arguments, error) &&
        CU(cuGraphInstantiateWithFlags, &self->predict, graph, 0);
    g_clear_pointer(&graph, cuGraphDestroy);
    return built;
}

/* Launches a kernel that makes one of the thumbnails of a frame on the device. */
static gboolean sample_frame(CudaBackend *self, CUfunction kernel, RgFrame frame, CUstream stream,
                             GError **error)
{
    RgGlance *glance = &self->analysis->glance;
    RgLayout layout = rg_layouts[frame.layout];

    return RG_LAUNCH(kernel, RG_THUMB_CELLS * RG_CELL_ROWS * RG_CELL_COLUMNS / RG_ANALYSIS_THREADS,
                     RG_ANALYSIS_THREADS, stream, &glance, &frame, &layout);
}

static gboolean upload_glance(CudaBackend *self, CUstream stream, GError **error)
{
    const RgGlance *glance = &self->mailbox->glance;

    return CU(cuMemcpyHtoDAsync, rg_address(&self->analysis->glance), glance,
              rg_has_bars(glance->bars) ? sizeof *glance : offsetof(RgGlance, between_bars),
              stream);
}

static gboolean analyse(RgBackend *base, const RgFrame *frame, RgWhere where, const RgCues *cues,
                        RgStatus *status, GError **error)
{
    CudaBackend *self = (CudaBackend *)base;
    RgStatus *posted = &self->mailbox->status;
    RgCues own_cues = *cues;
    RG_IN_CONTEXT(&self->context);
    CUstream stream = rg_queue_begin(&self->queue, where, error);

    if (!stream ||
        !(where.on_device ? sample_frame(self, self->shared->thumbnail, *frame, stream, error)
                          : upload_glance(self, stream, error)) ||
        !RG_LAUNCH(self->shared->watch, 1, RG_ANALYSIS_THREADS, stream, &self->analysis, &own_cues,
                   &posted))
        return FALSE;
    /* Only a cut makes the host wait to learn whether the network must run. */
    if (!cues->due && !CU(cuStreamSynchronize, stream))
        return FALSE;
    const bool predicts = cues->due || posted->needs_network;
    /* Only a prediction needs the bars: ours, or that of a caller who reads a first glance. */
    if (where.on_device && (predicts || cues->first) &&
        !sample_frame(self, self->shared->between_bars, *frame, stream, error))
        return FALSE;
    if ((predicts && !CU(cuGraphLaunch, self->predict, stream)) ||
        ((predicts || cues->first) && !CU(cuStreamSynchronize, stream)))
        return FALSE;
    *status = *posted;
    return TRUE;
}

static gboolean render(RgBackend *base, RgRenderJob *job, RgWhere where, G_GNUC_UNUSED int threads,
                       GError **error)
{
    CudaBackend *self = (CudaBackend *)base;
    RG_IN_CONTEXT(&self->context);

    job->placed = &self->analysis->RG_SHOWN;
    if (!where.on_device)
        return rg_cuda_render_host(self->shared, &self->staging, job, error);
    CUstream stream = rg_queue_begin(&self->queue, where, error);
    return stream &&
           rg_cuda_render(self->shared, job, 0, rg_site_row_count(&job->in), stream, error) &&
           rg_queue_end(&self->queue, where, error);
}

static gboolean copy_now(CudaBackend *self, CUdeviceptr to, CUdeviceptr from, size_t size,
                         GError **error)
{
    RG_IN_CONTEXT(&self->context);
    CUstream stream = rg_queue_begin(&self->queue, (RgWhere){0}, error);

    return stream && CU(cuMemcpyAsync, to, from, size, stream) && CU(cuStreamSynchronize, stream);
}

static gboolean read_state(RgBackend *base, size_t offset, void *to, size_t size, GError **error)
{
    CudaBackend *self = (CudaBackend *)base;
    return copy_now(self, rg_address(to), rg_address(self->analysis) + offset, size, error);
}

static gboolean write_state(RgBackend *base, size_t offset, const void *from, size_t size,
                            GError **error)
{
    CudaBackend *self = (CudaBackend *)base;
    return copy_now(self, rg_address(self->analysis) + offset, rg_address(from), size, error);
}

static RegradePinner *pinner_new(RgBackend *base)
{
    return rg_pinner_new(&((CudaBackend *)base)->context);
}

static void release(CudaBackend *self)
{
    RG_IN_CONTEXT(&self->context);

    rg_queue_clear(&self->queue);
    rg_staging_clear(&self->staging);
    g_clear_pointer(&self->predict, cuGraphExecDestroy);
    cuMemFree(rg_address(self->network.values));
    cuMemFree(rg_address(self->analysis));
    g_clear_pointer(&self->mailbox, cuMemFreeHost);
    g_clear_pointer(&self->shared, rg_shared_release);
}

static void backend_free(RgBackend *base)
{
    CudaBackend *self = (CudaBackend *)base;

    release(self);
    rg_context_close(&self->context);
    g_free(self);
}

static gboolean allocate(CudaBackend *self, const RegradeModel *model, GError **error)
{
    RG_IN_CONTEXT(&self->context);

    self->shared = rg_shared_acquire(self->context.handle, model, error);
    if (!self->shared)
        return FALSE;
    self->network = (RgMemory){NULL, self->shared->weights, 1};
    if (!rg_device_alloc(&self->network.values, (gsize)model->graph->values * sizeof(float),
                         error) ||
        !rg_device_alloc(&self->analysis, sizeof(RgAnalysis), error) ||
        !rg_pinned_alloc(&self->mailbox, sizeof(Mailbox), error) ||
        !rg_queue_init(&self->queue, error))
        return FALSE;
    self->base.glance = &self->mailbox->glance;
    return build_prediction(self, error);
}

RgBackend *rg_cuda_backend_new(const RegradeModel *model, const RegradeOptions *options,
                               GError **error)
{
    CudaBackend *self = g_new0(CudaBackend, 1);

    self->base =
        (RgBackend){NULL, analyse, render, read_state, write_state, pinner_new, backend_free};
    self->heads = model->heads;
    if (rg_context_open(&self->context, options, error) && allocate(self, model, error))
        return &self->base;
    backend_free(&self->base);
    return NULL;
}
