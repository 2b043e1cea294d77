/* A stream on the GPU. Its state stays there, and only an RgStatus comes back for each frame. */
#include "engine/backend.h"

#include "kernels/launch.h"
#include "pinner.h"
#include "render.h"

/* Host memory that the GPU reads and writes. */
typedef struct {
    RgThumbnail thumbnail;
    RgStatus status;
} Mailbox;

typedef struct {
    RgBackend base;
    RgHeads heads;
    RgContext context;
    RgShared *shared;
    RgCudaNetwork *network;
    RgAnalysis *analysis; /* on the device */
    Mailbox *mailbox;
    CUgraphExec predict; /* the network, and the absorbing of its output */
    CUstream own_stream;
    CUevent rendered; /* the end of a render that was left running on the caller's stream */
    bool rendering;
    RgStaging staging;
} CudaBackend;

static gboolean enqueue_prediction(void *data, CUstream stream, GError **error)
{
    CudaBackend *self = data;
    RgStatus *status = &self->mailbox->status;

    return RG_LAUNCH(self->shared->prepare, RG_PREPARE_BLOCKS, RG_ANALYSIS_THREADS, stream,
                     &self->analysis, &self->heads, &self->network->memory) &&
           rg_cuda_network_forward(self->network, stream, error) &&
           RG_LAUNCH(self->shared->absorb, 1, RG_ANALYSIS_THREADS, stream, &self->analysis,
                     &self->heads, &self->network->memory, &status);
}

static gboolean enqueue_thumbnail(CudaBackend *self, RgFrame frame, RgWhere where, CUstream stream,
                                  GError **error)
{
    RgThumbnail *thumbnail = &self->analysis->thumbnail;
    RgLayout layout = rg_layouts[frame.layout];

    if (!where.on_device)
        return CU(cuMemcpyHtoDAsync, rg_address(thumbnail), &self->mailbox->thumbnail,
                  sizeof *thumbnail, stream);
    return RG_LAUNCH(self->shared->thumbnail,
                     RG_THUMB_CELLS * RG_CELL_ROWS * RG_CELL_COLUMNS / RG_ANALYSIS_THREADS,
                     RG_ANALYSIS_THREADS, stream, &thumbnail, &frame, &layout);
}

/* The last render reads the grade, and may be on another stream. */
static gboolean after_render(CudaBackend *self, CUstream stream, GError **error)
{
    const bool rendering = self->rendering;

    self->rendering = false;
    return !rendering || CU(cuStreamWaitEvent, stream, self->rendered, 0);
}

static gboolean analyse(RgBackend *base, const RgFrame *frame, RgWhere where, const RgCues *cues,
                        RgStatus *status, GError **error)
{
    CudaBackend *self = (CudaBackend *)base;
    CUstream stream = where.cuda_stream ? where.cuda_stream : self->own_stream;
    RgStatus *posted = &self->mailbox->status;
    RgCues own_cues = *cues;
    RG_IN_CONTEXT(&self->context);

    if (!after_render(self, stream, error) ||
        !enqueue_thumbnail(self, *frame, where, stream, error) ||
        !RG_LAUNCH(self->shared->watch, 1, RG_ANALYSIS_THREADS, stream, &self->analysis, &own_cues,
                   &posted))
        return FALSE;
    /* Only a cut makes the host wait to learn whether the network must run. */
    if (!cues->due && !CU(cuStreamSynchronize, stream))
        return FALSE;
    if ((cues->due || posted->needs_network) &&
        !(CU(cuGraphLaunch, self->predict, stream) && CU(cuStreamSynchronize, stream)))
        return FALSE;
    *status = *posted;
    return TRUE;
}

static gboolean render(RgBackend *base, RgRenderJob *job, RgWhere where, G_GNUC_UNUSED int threads,
                       GError **error)
{
    CudaBackend *self = (CudaBackend *)base;
    CUstream stream = where.cuda_stream ? where.cuda_stream : self->own_stream;
    RG_IN_CONTEXT(&self->context);

    job->placed = &self->analysis->RG_SHOWN;
    if (!where.on_device)
        return rg_cuda_render_host(self->shared, &self->staging, job, error);
    if (!rg_cuda_render(self->shared, job, 0, rg_site_row_count(&job->in), stream, error))
        return FALSE;
    self->rendering = where.cuda_stream != NULL;
    return self->rendering ? CU(cuEventRecord, self->rendered, stream)
                           : CU(cuStreamSynchronize, stream);
}

static gboolean copy_now(CudaBackend *self, CUdeviceptr to, CUdeviceptr from, size_t size,
                         GError **error)
{
    RG_IN_CONTEXT(&self->context);

    return after_render(self, self->own_stream, error) &&
           CU(cuMemcpyAsync, to, from, size, self->own_stream) &&
           CU(cuStreamSynchronize, self->own_stream);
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

    if (self->rendering)
        cuEventSynchronize(self->rendered);
    rg_staging_clear(&self->staging);
    g_clear_pointer(&self->predict, cuGraphExecDestroy);
    g_clear_pointer(&self->rendered, cuEventDestroy);
    g_clear_pointer(&self->own_stream, cuStreamDestroy);
    g_clear_pointer(&self->network, rg_cuda_network_free);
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
    self->network = rg_cuda_network_new(model->graph, &self->shared->network, self->shared->weights,
                                        1, false, error);
    /* The stream is a blocking one, as others may have left work on the frames in the NULL stream.
     */
    if (!self->network || !rg_device_alloc(&self->analysis, sizeof(RgAnalysis), error) ||
        !rg_pinned_alloc(&self->mailbox, sizeof(Mailbox), error) ||
        !CU(cuStreamCreate, &self->own_stream, CU_STREAM_DEFAULT) ||
        !CU(cuEventCreate, &self->rendered, CU_EVENT_DISABLE_TIMING))
        return FALSE;
    self->base.thumbnail = &self->mailbox->thumbnail;
    self->predict = rg_graph_record(enqueue_prediction, self, error);
    return self->predict != NULL;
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
