#include "queue.h"

enum { PITCH_ALIGNMENT = 128 };

gboolean rg_queue_open(RgQueue *queue, const RegradeOptions *options, GError **error)
{
    if (!rg_context_open(&queue->context, options, error))
        return FALSE;
    RG_IN_CONTEXT(&queue->context);

    /* A blocking stream, as others may have left work on a frame in the NULL stream. */
    return CU(cuStreamCreate, &queue->own[0], CU_STREAM_DEFAULT) &&
           CU(cuEventCreate, &queue->done, CU_EVENT_DISABLE_TIMING);
}

void rg_queue_drain(RgQueue *queue)
{
    if (queue->done)
        cuEventSynchronize(queue->done);
}

void rg_queue_close(RgQueue *queue)
{
    {
        RG_IN_CONTEXT(&queue->context);
        g_clear_pointer(&queue->done, cuEventDestroy);
        for (int band = 0; band < RG_MOST_BANDS; band++)
            g_clear_pointer(&queue->own[band], cuStreamDestroy);
        cuMemFree(rg_address(queue->staging));
    }
    rg_context_close(&queue->context);
}

CUstream rg_queue_begin(RgQueue *queue, RgWhere where, GError **error)
{
    CUstream stream = where.cuda_stream ? where.cuda_stream : queue->own[0];

    return CU(cuStreamWaitEvent, stream, queue->done, 0) ? stream : NULL;
}

gboolean rg_queue_copy(RgQueue *queue, void *to, const void *from, gsize size, GError **error)
{
    CUstream stream = rg_queue_begin(queue, (RgWhere){0}, error);

    return stream && CU(cuMemcpyAsync, rg_address(to), rg_address(from), size, stream) &&
           CU(cuStreamSynchronize, stream);
}

/* Lays a frame like this one out in the staging buffer. */
static gboolean place(RgQueue *queue, const RgFrame *frame, RgPlanes *planes, GError **error)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    gsize offset[4] = {0};

    for (int plane = 0; plane < 3; plane++) {
        const ptrdiff_t bytes = rg_row_bytes(layout, plane, frame->width);
        planes->stride[plane] = (bytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
        offset[plane + 1] = offset[plane] + (gsize)planes->stride[plane] *
                                                (gsize)rg_plane_rows(layout, plane, frame->height);
    }
    if (offset[3] > queue->staging_size) {
        cuMemFree(rg_address(queue->staging));
        queue->staging_size = 0;
        if (!rg_device_alloc(&queue->staging, offset[3], error))
            return FALSE;
        queue->staging_size = offset[3];
    }
    for (int plane = 0; plane < 3; plane++)
        planes->data[plane] = queue->staging + offset[plane];
    return TRUE;
}

typedef struct {
    const RgFrame *frame;
    int first, end; /* rows of blocks */
    CUstream stream;
} Band;

/* With unified addresses the driver tells host from device by itself. */
static gboolean copy_band(const Band *band, const RgPlanes *to, const RgPlanes *from,
                          GError **error)
{
    const RgLayout *layout = &rg_layouts[band->frame->layout];

    for (int plane = 0; plane < 3 && layout->block_bytes[plane]; plane++) {
        const int top = band->first * rg_block_rows(layout, plane);
        const int bottom = MIN(band->end * rg_block_rows(layout, plane),
                               rg_plane_rows(layout, plane, band->frame->height));
        /* The driver takes no negative pitch, so rows that are stored upside down go one by one. */
        const int run = to->stride[plane] < 0 || from->stride[plane] < 0 ? 1 : bottom - top;

        for (int row = top; row < bottom; row += run) {
            const CUDA_MEMCPY2D copy = {
                .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                .srcDevice = rg_address(from->data[plane] + row * from->stride[plane]),
                .srcPitch = (size_t)ABS(from->stride[plane]),
                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                .dstDevice = rg_address(to->data[plane] + row * to->stride[plane]),
                .dstPitch = (size_t)ABS(to->stride[plane]),
                .WidthInBytes = (size_t)rg_row_bytes(layout, plane, band->frame->width),
                .Height = (size_t)run,
            };
            if (!CU(cuMemcpy2DAsync, &copy, band->stream))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean render_from_host(RgQueue *queue, const RgRenderJob *job, int bands,
                                 RgEnqueueRows *enqueue, void *data, GError **error)
{
    const int rows = rg_block_row_count(&job->in);
    RgRenderJob staged = *job;

    if (!place(queue, &job->in, &staged.out, error))
        return FALSE;
    for (int i = 1; i < bands; i++)
        if (!queue->own[i] && !CU(cuStreamCreate, &queue->own[i], CU_STREAM_NON_BLOCKING))
            return FALSE;
    staged.in.planes = staged.out;

    gboolean fine = TRUE;
    for (int i = 0; fine && i < bands; i++) {
        const Band band = {&job->in, rows * i / bands, rows * (i + 1) / bands, queue->own[i]};
        fine = copy_band(&band, &staged.out, &job->in.planes, error) &&
               enqueue(data, &staged, band.first, band.end, band.stream, error) &&
               copy_band(&band, &job->out, &staged.out, error);
    }
    /* Even after a failure, no copy may still be using the caller's frame. */
    for (int i = 0; i < bands; i++) {
        const CUresult result = cuStreamSynchronize(queue->own[i]);
        fine = fine && rg_cuda_check(result, "cuStreamSynchronize", error);
    }
    return fine;
}

gboolean rg_queue_render(RgQueue *queue, RgRenderJob job, RgWhere where, int bands,
                         RgEnqueueRows *enqueue, void *data, GError **error)
{
    CUstream stream = rg_queue_begin(queue, where, error);

    if (!stream)
        return FALSE;
    if (!where.on_device)
        return render_from_host(queue, &job, bands, enqueue, data, error);
    return enqueue(data, &job, 0, rg_block_row_count(&job.in), stream, error) &&
           (where.cuda_stream ? CU(cuEventRecord, queue->done, stream)
                              : CU(cuStreamSynchronize, stream));
}
