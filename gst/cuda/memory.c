#include "memory.h"

#include "../pools.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

/* From GStreamer 1.24 on, memory carries a stream and may be pushed with work still queued on it.
 * What counts is the version at run time, so these are weak symbols, which are NULL in 1.22. */
#if !GST_CHECK_VERSION(1, 24, 0)
typedef struct _GstCudaStream GstCudaStream;
GstCudaStream *gst_cuda_memory_get_stream(GstCudaMemory *memory);
void gst_cuda_memory_sync(GstCudaMemory *memory);
CUstream gst_cuda_stream_get_handle(GstCudaStream *stream);
void gst_buffer_pool_config_set_cuda_stream(GstStructure *config, GstCudaStream *stream);
#endif
#pragma weak gst_cuda_memory_get_stream
#pragma weak gst_cuda_memory_sync
#pragma weak gst_cuda_stream_get_handle
#pragma weak gst_buffer_pool_config_set_cuda_stream

static int device_of(GstRegradeContext *context)
{
    guint device = 0;

    g_object_get(context, "cuda-device-id", &device, NULL);
    return (int)device;
}

static int peer_device(GstPad *pad)
{
    g_autoptr(GstQuery) query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
    g_autoptr(GstObject) context = NULL;
    GstContext *answer = NULL;

    if (gst_pad_peer_query(pad, query))
        gst_query_parse_context(query, &answer);
    if (answer)
        gst_structure_get(gst_context_get_structure(answer), GST_CUDA_CONTEXT_TYPE,
                          GST_TYPE_CUDA_CONTEXT, &context, NULL);
    return context ? device_of(context) : -1;
}

static GstCudaMemory *memory_of(GstBuffer *buffer)
{
    GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
    return memory && gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : NULL;
}

static GstCudaStream *stream_of(GstBuffer *buffer)
{
    return gst_cuda_memory_get_stream ? gst_cuda_memory_get_stream(memory_of(buffer)) : NULL;
}

static GstRegradeContext *context_of(GstBuffer *buffer)
{
    const GstCudaMemory *memory = memory_of(buffer);
    return memory ? GST_OBJECT(memory->context) : NULL;
}

static void *handle_of(GstRegradeContext *context)
{
    return gst_cuda_context_get_handle(GST_CUDA_CONTEXT(context));
}

static GstBufferPool *pool_new(GstRegradeContext *context, GstBuffer *like, GstCaps *caps)
{
    GstBufferPool *pool = gst_cuda_buffer_pool_new(GST_CUDA_CONTEXT(context));
    GstStructure *config = gst_buffer_pool_get_config(pool);

    if (stream_of(like))
        gst_buffer_pool_config_set_cuda_stream(config, stream_of(like));
    return gst_regrade_pool_configure(pool, config, caps);
}

static void *stream_for(GstBuffer *in, GstBuffer *out)
{
    if (stream_of(in) && stream_of(in) == stream_of(out))
        return gst_cuda_stream_get_handle(stream_of(in));
    /* The buffers share no stream, so wait for the work queued on each, and use neither. */
    if (stream_of(in))
        gst_cuda_memory_sync(memory_of(in));
    if (stream_of(out))
        gst_cuda_memory_sync(memory_of(out));
    return NULL;
}

static void *load(G_GNUC_UNUSED void *unused)
{
    static GstRegradeCuda cuda = {GST_MAP_CUDA, peer_device, context_of, handle_of,
                                  device_of,    pool_new,    stream_for};

    if (!gst_cuda_load_library())
        return NULL;
    gst_cuda_memory_init_once();
    return &cuda;
}

const GstRegradeCuda *gst_regrade_cuda(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load, NULL);
}
