/* For a build without GStreamer's CUDA library. CUDA memory is never negotiated, so most of these
 * are never called. */
#include "memory.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

gboolean gst_regrade_cuda_is_usable(void)
{
    return FALSE;
}

int gst_regrade_cuda_peer_device(GstPad *pad)
{
    return -1;
}

GstRegradeContext *gst_regrade_cuda_context_of(GstBuffer *buffer)
{
    return NULL;
}

void *gst_regrade_cuda_handle(GstRegradeContext *context)
{
    return NULL;
}

int gst_regrade_cuda_device(GstRegradeContext *context)
{
    return -1;
}

GstBufferPool *gst_regrade_cuda_pool_new(GstRegradeContext *context, GstBuffer *like, GstCaps *caps,
                                         guint *size)
{
    return NULL;
}

GstMapFlags gst_regrade_cuda_map_flag(void)
{
    return 0;
}

void *gst_regrade_cuda_stream(GstBuffer *in, GstBuffer *out)
{
    return NULL;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
