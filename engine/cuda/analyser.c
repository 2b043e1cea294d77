/* The analysis on the GPU. Its state stays there: only an RgStatus comes back for each frame. */
#include "chains.h"
#include "kernels/launch.h"
#include "kernels/scene/sampler.h"
#include "renderer.h"

/* Host memory that the GPU reads and writes. */
typedef struct {
    RgThumbnails thumbnails;
    RgStatus status;
} Mailbox;

typedef struct {
    RgAnalyser base;
    RgQueue *queue;
    const RgShared *kernels;
    RgPredictor *predictor;
    RgAnalysis *analysis; /* on the device */
    Mailbox *mailbox;
    RgShared *network;      /* of a video model; any other predicts on the host */
    RgMemory memory;        /* what the heads read */
    CUgraphExec prediction; /* the video network, if there is one, and then the update */
} CudaAnalyser;

static gboolean build_prediction(CudaAnalyser *self, GError **error)
{
    RgStatus *status = &self->mailbox->status;
    /* The kernel for the features takes only the first three. */
    void *arguments[] = {&self->analysis, &self->predictor->heads, &self->memory, &status};
    CUgraphNode last = NULL, update = NULL;
    CUgraph graph = NULL;

    const gboolean built =
        CU(cuGraphCreate, &graph, 0) &&
        (!self->network ||
         (rg_add_kernel_node(&last, graph, NULL, 0, self->kernels->features, RG_FEATURE_BLOCKS,
                             RG_ANALYSIS_THREADS, arguments, error) &&
          rg_chains_add(self->network, &self->memory, graph, &last, error))) &&
        rg_add_kernel_node(&update, graph, &last, last != NULL, self->kernels->update, 1,
                           RG_ANALYSIS_THREADS, arguments, error) &&
        CU(cuGraphInstantiateWithFlags, &self->prediction, graph, 0);
    g_clear_pointer(&graph, cuGraphDestroy);
    return built;
}

static gboolean copy(void *to, const void *from, gsize size, CUstream stream, GError **error)
{
    return CU(cuMemcpyAsync, rg_address(to), rg_address(from), size, stream);
}

/* Makes the whole frame's thumbnail, or else the bars and the thumbnail between them. The CPU does
 * so for a frame in host memory, which then need not be sent unless the grade changes it. */
static gboolean sample(CudaAnalyser *self, bool whole, RgFrame frame, RgWhere where,
                       CUstream stream, GError **error)
{
    RgThumbnails *on_device = &self->analysis->thumbnails, *on_host = &self->mailbox->thumbnails;
    RgLayout layout = rg_layouts[frame.layout];

    if (where.on_device)
        return RG_LAUNCH(whole ? self->kernels->thumbnail : self->kernels->between_bars,
                         RG_THUMB_CELLS * RG_CELL_ROWS * RG_CELL_COLUMNS / RG_ANALYSIS_THREADS,
                         RG_ANALYSIS_THREADS, stream, &on_device, &frame, &layout);
    if (whole) {
        rg_make_thumbnail(&on_host->whole, &frame);
        return copy(&on_device->whole, &on_host->whole, sizeof(RgThumbnail), stream, error);
    }
    rg_look_between_bars(on_host, &frame);
    return copy(&on_device->bars, &on_host->bars,
                sizeof(RgBars) + (rg_has_bars(on_host->bars) ? sizeof(RgThumbnail) : 0), stream,
                error);
}

static gboolean predict_on_host(CudaAnalyser *self, unsigned orientation, CUstream stream,
                                GError **error)
{
    RgThumbnails *thumbnails = &self->mailbox->thumbnails;
    RgPredictor *predictor = self->predictor;

    return copy(thumbnails, &self->analysis->thumbnails, sizeof *thumbnails, stream, error) &&
           CU(cuStreamSynchronize, stream) &&
           predictor->predict(predictor, thumbnails, orientation, error) &&
           copy(self->memory.values, predictor->memory.values,
                (gsize)predictor->heads.outputs * sizeof(float), stream, error);
}

static gboolean analyse(RgAnalyser *base, const RgFrame *frame, RgWhere where,
                        const RgFrameParams *params, RgStatus *status, GError **error)
{
    CudaAnalyser *self = (CudaAnalyser *)base;
    RgStatus *posted = &self->mailbox->status;
    RgFrameParams own_params = *params;
    RG_IN_CONTEXT(&self->queue->context);
    CUstream stream = rg_queue_begin(self->queue, where, error);

    if (!stream || !sample(self, true, *frame, where, stream, error) ||
        !RG_LAUNCH(self->kernels->observe, 1, RG_ANALYSIS_THREADS, stream, &self->analysis,
                   &own_params, &posted))
        return FALSE;
    /* Unless a prediction is due, the host must wait to learn whether a cut calls for one. */
    if (!params->due && !CU(cuStreamSynchronize, stream))
        return FALSE;
    if ((params->due || posted->predicts) &&
        !(sample(self, false, *frame, where, stream, error) &&
          (self->network || predict_on_host(self, params->orientation, stream, error)) &&
          CU(cuGraphLaunch, self->prediction, stream) && CU(cuStreamSynchronize, stream)))
        return FALSE;
    *status = *posted;
    return TRUE;
}

static gboolean get_grade(RgAnalyser *base, RgPlacedGrade *grade, GError **error)
{
    CudaAnalyser *self = (CudaAnalyser *)base;
    RG_IN_CONTEXT(&self->queue->context);

    return rg_queue_copy(self->queue, grade, &self->analysis->state.smoother.current.placed,
                         sizeof *grade, error);
}

static gboolean get_filters(RgAnalyser *base, RgNamedFilters *filters, GError **error)
{
    CudaAnalyser *self = (CudaAnalyser *)base;
    RG_IN_CONTEXT(&self->queue->context);

    return rg_queue_copy(self->queue, filters, &self->analysis->named, sizeof *filters, error);
}

static void analyser_free(RgAnalyser *base)
{
    CudaAnalyser *self = (CudaAnalyser *)base;
    RG_IN_CONTEXT(&self->queue->context);

    rg_queue_drain(self->queue);
    g_clear_pointer(&self->prediction, cuGraphExecDestroy);
    cuMemFree(rg_address(self->memory.values));
    cuMemFree(rg_address(self->analysis));
    g_clear_pointer(&self->mailbox, cuMemFreeHost);
    g_clear_pointer(&self->network, rg_shared_release);
    g_free(self);
}

static gboolean prepare_prediction(CudaAnalyser *self, GError **error)
{
    const RegradeModel *model = self->predictor->model;
    const bool on_device = !model->architecture->image_to_image;
    const int values = on_device ? model->graph->values : self->predictor->heads.outputs;

    self->network = on_device ? rg_shared_acquire(self->queue->context.handle, model, error) : NULL;
    self->memory = (RgMemory){NULL, self->network ? self->network->weights : NULL, 1};
    return (self->network || !on_device) &&
           rg_device_alloc(&self->memory.values, (gsize)values * sizeof(float), error) &&
           build_prediction(self, error);
}

RgAnalyser *rg_cuda_analyser_new(RgRenderer *renderer, RgPredictor *predictor, GError **error)
{
    RgCudaRenderer *cuda = (RgCudaRenderer *)renderer;
    CudaAnalyser *self = g_new(CudaAnalyser, 1);
    RG_IN_CONTEXT(&cuda->queue.context);

    *self = (CudaAnalyser){{NULL, analyse, get_grade, get_filters, analyser_free},
                           &cuda->queue,
                           cuda->kernels,
                           predictor};
    if (!rg_device_alloc(&self->analysis, sizeof(RgAnalysis), error) ||
        !rg_pinned_alloc(&self->mailbox, sizeof(Mailbox), error) ||
        (predictor && !prepare_prediction(self, error))) {
        analyser_free(&self->base);
        return NULL;
    }
    self->base.grade = &self->analysis->shown;
    return &self->base;
}
