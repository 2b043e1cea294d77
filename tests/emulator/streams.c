/* Streams and events. Work runs as late as CUDA allows: only when the host waits for it, and the
 * newest first. So two pieces of work that nothing orders tend to run in the wrong order. */
#include "driver.h"
#include "shadow.h"

typedef struct {
    guint serial;
    CUcontext context;
    Task *task;       /* NULL for a mere point in a stream */
    GPtrArray *after; /* of Work; NULL once it is done */
    GList queued;
} Work;

struct CUstream_st {
    CUcontext context;
    bool blocking; /* ordered against the NULL stream */
    Work *last;
    CUgraph capture;
    bool capture_broken;
};

struct CUevent_st {
    Work *recorded;
};

static GQueue queued = G_QUEUE_INIT; /* oldest first; it holds a reference to each */
static _Thread_local CUstream capturing;

static void work_replace(Work **place, Work *work)
{
    if (work)
        g_rc_box_acquire(work);
    g_clear_pointer(place, g_rc_box_release);
    *place = work;
}

static void follow(Work *work, Work *earlier)
{
    if (earlier && earlier->after)
        g_ptr_array_add(work->after, g_rc_box_acquire(earlier));
}

/* Takes the task. The work is borrowed from the queue. */
static Work *work_new(Task *task)
{
    static guint serial;
    Work *work = g_rc_box_new(Work);

    *work = (Work){
        ++serial, emu_context(), task, g_ptr_array_new_with_free_func(g_rc_box_release), {work}};
    g_queue_push_tail_link(&queued, &work->queued);
    emulator_counts.kernels += task && task->is_kernel;
    return work;
}

static void work_finish(Work *work)
{
    g_queue_unlink(&queued, &work->queued);
    g_clear_pointer(&work->task, g_rc_box_release);
    g_clear_pointer(&work->after, g_ptr_array_unref);
    g_rc_box_release(work);
}

static void work_run(Work *work) /* NOLINT(misc-no-recursion) */
{
    if (!work->after)
        return;
    for (guint i = work->after->len; i--;)
        work_run(work->after->pdata[i]);
    if (work->task) {
        shadow_begin_task(work->task->name, work->serial);
        work->task->run(work->task);
    }
    work_finish(work);
}

static void wait_for_work(Work *work)
{
    if (!work || !work->after)
        return;
    shadow_open_device_memory(true);
    work_run(work);
    shadow_open_device_memory(false);
}

void emu_wait_for_context(CUcontext context)
{
    for (GList *link = queued.tail; link;) {
        Work *work = link->data;
        if (work->context == context) {
            wait_for_work(work);
            link = queued.tail;
        } else {
            link = link->prev;
        }
    }
}

void emu_lose_queued_work(void)
{
    for (guint left = queued.length / 2; left; left--)
        wait_for_work(queued.head->data);
    while (queued.head)
        work_finish(queued.head->data);
}

/* The stream that a handle stands for, or NULL if it is of another context than the current. */
static CUstream resolve(CUstream stream)
{
    if (!stream)
        return emu_context()->null_stream;
    emu_check_live(stream);
    return stream->context == emu_context() ? stream : NULL;
}

static Work *append(CUstream stream, Task *task)
{
    CUstream null_stream = stream->context->null_stream;
    Work *work = work_new(task);

    follow(work, stream->last);
    if (stream != null_stream && stream->blocking)
        follow(work, null_stream->last);
    for (GSList *link = stream->context->streams; stream == null_stream && link; link = link->next)
        if (((CUstream)link->data)->blocking)
            follow(work, ((CUstream)link->data)->last);
    work_replace(&stream->last, work);
    return work;
}

CUresult emu_enqueue(CUstream stream, Task *task)
{
    stream = resolve(stream);
    if (!stream) {
        g_rc_box_release(task);
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (stream->capture)
        emu_graph_append(stream->capture, task);
    else
        append(stream, task);
    return CUDA_SUCCESS;
}

CUresult emu_enqueue_graph(CUstream stream, CUgraph graph)
{
    stream = resolve(stream);
    if (!stream || stream->capture)
        return CUDA_ERROR_INVALID_HANDLE;
    Work *start = append(stream, NULL);
    g_autofree Work **of_node = g_new(Work *, graph->nodes->len);

    for (guint i = 0; i < graph->nodes->len; i++) {
        CUgraphNode node = graph->nodes->pdata[i];
        of_node[i] = work_new(g_rc_box_acquire(node->task));
        follow(of_node[i], start);
        for (guint j = 0; j < node->after->len && !emulator_setup.ignores_graph_edges; j++)
            follow(of_node[i], of_node[((CUgraphNode)node->after->pdata[j])->index]);
    }
    Work *end = append(stream, NULL);
    for (guint i = 0; i < graph->nodes->len; i++)
        follow(end, of_node[i]);
    return CUDA_SUCCESS;
}

CUresult emu_wait_for(CUstream stream)
{
    stream = resolve(stream);
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    wait_for_work(stream == stream->context->null_stream ? append(stream, NULL) : stream->last);
    return CUDA_SUCCESS;
}

CUstream emu_stream_new(CUcontext context, bool blocking)
{
    CUstream stream = g_memdup2(&(struct CUstream_st){context, blocking}, sizeof *stream);

    context->streams = g_slist_prepend(context->streams, stream);
    return stream;
}

/* Its work stays queued. */
void emu_stream_free(CUstream stream)
{
    stream->context->streams = g_slist_remove(stream->context->streams, stream);
    work_replace(&stream->last, NULL);
    g_free(stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    *stream = emu_track(emu_stream_new(emu_context(), !(flags & CU_STREAM_NON_BLOCKING)));
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    DRIVER_CALL(FREES);
    emu_untrack(stream);
    emu_stream_free(stream);
    return CUDA_SUCCESS;
}

/* GStreamer 1.22 asks for it by its first name. */
#undef cuStreamDestroy
CUresult cuStreamDestroy(CUstream stream) __attribute__((alias("cuStreamDestroy_v2")));

CUresult cuStreamSynchronize(CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT | WAITS);
    return emu_wait_for(stream);
}

CUresult cuCtxSynchronize(void)
{
    DRIVER_CALL(NEEDS_CONTEXT | WAITS);
    /* In any thread, and whatever the capture's mode. */
    for (GSList *link = emu_context()->streams; link; link = link->next) {
        CUstream stream = link->data;
        stream->capture_broken = stream->capture != NULL;
        if (stream->capture_broken)
            return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    emu_wait_for_context(emu_context());
    return CUDA_SUCCESS;
}

/* Events */

CUresult cuEventCreate(CUevent *event, G_GNUC_UNUSED unsigned flags)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    *event = emu_track(g_new0(struct CUevent_st, 1));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    DRIVER_CALL(FREES);
    emu_untrack(event);
    work_replace(&event->recorded, NULL);
    g_free(event);
    return CUDA_SUCCESS;
}

/* A new point in a stream. Events within a capture are not emulated. */
static Work *mark(CUstream stream, CUevent event)
{
    emu_check_live(event);
    stream = resolve(stream);
    return stream && !stream->capture ? append(stream, NULL) : NULL;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    work_replace(&event->recorded, mark(stream, event));
    return event->recorded ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, G_GNUC_UNUSED unsigned flags)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    Work *work = mark(stream, event);

    if (work && !emulator_setup.ignores_stream_waits)
        follow(work, event->recorded);
    return work ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventSynchronize(CUevent event)
{
    DRIVER_CALL(NEEDS_CONTEXT | WAITS);
    emu_check_live(event);
    wait_for_work(event->recorded);
    return CUDA_SUCCESS;
}

/* Captures, of one stream each and in thread-local mode */

bool emu_is_capturing(CUstream stream)
{
    return stream && stream == capturing;
}

bool emu_break_capture(void)
{
    if (capturing)
        capturing->capture_broken = true;
    return capturing != NULL;
}

CUresult cuStreamBeginCapture(CUstream stream, G_GNUC_UNUSED CUstreamCaptureMode mode)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    if (!stream || !resolve(stream) || capturing)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    emulator_counts.captures++;
    capturing = stream;
    stream->capture = emu_graph_new();
    stream->capture_broken = false;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    DRIVER_CALL(FREES);
    if (!emu_is_capturing(stream))
        return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    capturing = NULL;
    *graph = g_steal_pointer(&stream->capture);
    if (stream->capture_broken)
        g_clear_pointer(graph, cuGraphDestroy);
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}
