/* GStreamer's CUDA memory. */
#pragma once

#include <gst/gst.h>

/* A GstCudaContext. */
typedef GstObject GstRegradeContext;

typedef struct {
    GstMapFlags map_flag;

    /* The device of the context that the pad's peer, or an element beyond it, works in; or -1. */
    int (*peer_device)(GstPad *pad);

    /* The context that a buffer's memory belongs to, borrowed; NULL if that is not CUDA memory. */
    GstRegradeContext *(*context_of)(GstBuffer *buffer);
    void *(*handle)(GstRegradeContext *context);
    int (*device)(GstRegradeContext *context);

    /* As gst_regrade_pool_new(), for a pool whose memory shares the CUDA stream of `like`. */
    GstBufferPool *(*pool_new)(GstRegradeContext *context, GstBuffer *like, GstCaps *caps);

    /* The CUstream for work that reads mapped `in` and writes mapped `out`, which may be the same.
     * NULL if the input is ready and the output must be complete when it is pushed. */
    void *(*stream_for)(GstBuffer *in, GstBuffer *out);
} GstRegradeCuda;

/* NULL if GStreamer cannot reach the driver, or the build lacks its CUDA library. Starts no GPU. */
const GstRegradeCuda *gst_regrade_cuda(void);
