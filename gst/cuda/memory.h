/* GStreamer's CUDA memory. A build without it has memory_none.c, where nothing is usable. */
#pragma once

#include <gst/gst.h>

/* A GstCudaContext. */
typedef GstObject GstRegradeContext;

/* Whether GStreamer can reach the driver. Starts no GPU. */
gboolean gst_regrade_cuda_is_usable(void);

/* The device of the CUDA context that the pad's peer, or an element beyond it, works in; or -1. */
int gst_regrade_cuda_peer_device(GstPad *pad);

/* The context that a buffer's memory belongs to, borrowed; NULL if that is not CUDA memory. */
GstRegradeContext *gst_regrade_cuda_context_of(GstBuffer *buffer);
void *gst_regrade_cuda_handle(GstRegradeContext *context);
int gst_regrade_cuda_device(GstRegradeContext *context);

/* As gst_regrade_pool_new(), for a pool whose memory shares the CUDA stream of `like`. */
GstBufferPool *gst_regrade_cuda_pool_new(GstRegradeContext *context, GstBuffer *like, GstCaps *caps,
                                         guint *size);

GstMapFlags gst_regrade_cuda_map_flag(void);

/* The CUstream for work that reads mapped `in` and writes mapped `out`, which may be the same. NULL
 * if the input is ready and the output must be complete when it is pushed. */
void *gst_regrade_cuda_stream(GstBuffer *in, GstBuffer *out);
