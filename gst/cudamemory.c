#include "cudamemory.h"

#include "pools.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>
#include <regrade.h>

/* Memory carries a stream, and may be pushed with work still queued on it. */
#define HAVE_STREAMS GST_CHECK_VERSION(1, 24, 0)

static void *load(G_GNUC_UNUSED void *unused)
{
    const gboolean usable = gst_cuda_load_library() && regrade_cuda_is_installed();

    if (usable)
        gst_cuda_memory_init_once();
    return usable ? "usable" : NULL;
}

gboolean gst_regrade_cuda_is_usable(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load, NULL) != NULL;
}

void gst_regrade_cuda_set_context(GstElement *element, GstContext *offer, int device,
                                  GstRegradeContext **context)
{
    if (gst_context_has_context_type(offer, GST_CUDA_CONTEXT_TYPE) && gst_regrade_cuda_is_usable())
        gst_cuda_handle_set_context(element, offer, device, (GstCudaContext **)context);
}

gboolean gst_regrade_cuda_find_context(GstElement *element, int device, GstRegradeContext **context)
{
    return gst_cuda_ensure_element_context(element, device, (GstCudaContext **)context);
}

gboolean gst_regrade_cuda_answer_query(GstElement *element, GstQuery *query,
                                       GstRegradeContext *context)
{
    return context && gst_cuda_handle_context_query(element, query, GST_CUDA_CONTEXT(context));
}

static GstCudaMemory *memory_of(GstBuffer *buffer)
{
    GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
    return memory && gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : NULL;
}

GstRegradeContext *gst_regrade_cuda_context_of(GstBuffer *buffer)
{
    const GstCudaMemory *memory = memory_of(buffer);
    return memory ? GST_OBJECT(memory->context) : NULL;
}

void *gst_regrade_cuda_handle(GstRegradeContext *context)
{
    return context ? gst_cuda_context_get_handle(GST_CUDA_CONTEXT(context)) : NULL;
}

int gst_regrade_cuda_device(GstRegradeContext *context)
{
    guint device = 0;

    g_object_get(context, "cuda-device-id", &device, NULL);
    return (int)device;
}

GstBufferPool *gst_regrade_cuda_pool_new(GstRegradeContext *context, G_GNUC_UNUSED GstBuffer *like,
                                         GstCaps *caps, guint *size)
{
    GstBufferPool *pool = gst_cuda_buffer_pool_new(GST_CUDA_CONTEXT(context));
    GstStructure *config = gst_buffer_pool_get_config(pool);

#if HAVE_STREAMS
    GstCudaStream *stream = like ? gst_cuda_memory_get_stream(memory_of(like)) : NULL;
    if (stream)
        gst_buffer_pool_config_set_cuda_stream(config, stream);
#endif
    return gst_regrade_pool_configure(pool, config, caps, size);
}

GstMapFlags gst_regrade_cuda_map_flag(void)
{
    return GST_MAP_CUDA;
}

void *gst_regrade_cuda_stream(G_GNUC_UNUSED GstBuffer *in, G_GNUC_UNUSED GstBuffer *out)
{
#if HAVE_STREAMS
    GstCudaStream *stream = gst_cuda_memory_get_stream(memory_of(in));

    if (stream && stream == gst_cuda_memory_get_stream(memory_of(out)))
        return gst_cuda_stream_get_handle(stream);
    /* With two streams the work is done apart from both, after whatever is queued on either. */
    gst_cuda_memory_sync(memory_of(in));
    gst_cuda_memory_sync(memory_of(out));
#endif
    return NULL;
}
