#include "queue.h"

gboolean rg_queue_init(RgQueue *queue, GError **error)
{
    /* A blocking stream, as others may have left work on a frame in the NULL stream. */
    return CU(cuStreamCreate, &queue->own, CU_STREAM_DEFAULT) &&
           CU(cuEventCreate, &queue->done, CU_EVENT_DISABLE_TIMING);
}

void rg_queue_clear(RgQueue *queue)
{
    if (queue->done)
        cuEventSynchronize(queue->done);
    g_clear_pointer(&queue->done, cuEventDestroy);
    g_clear_pointer(&queue->own, cuStreamDestroy);
}

CUstream rg_queue_begin(RgQueue *queue, RgWhere where, GError **error)
{
    CUstream stream = where.cuda_stream ? where.cuda_stream : queue->own;

    return CU(cuStreamWaitEvent, stream, queue->done, 0) ? stream : NULL;
}

gboolean rg_queue_end(RgQueue *queue, RgWhere where, GError **error)
{
    return where.cuda_stream ? CU(cuEventRecord, queue->done, where.cuda_stream)
                             : CU(cuStreamSynchronize, queue->own);
}
