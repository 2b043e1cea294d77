/* The base class's instance and class, on which filter.c, negotiate.c and process.c all work. */
#pragma once

#include "cuda/memory.h"
#include "session.h"
#include "video.h"

#include <gst/base/gstbasetransform.h>

typedef struct {
    GstBaseTransform parent;

    /* Guarded by the object lock. */
    GstRegradeProperties properties;
    RegradeModel *model; /* the session's, for caps queries; NULL when stopped */

    /* For the streaming thread alone. */
    GstRegradeSession session;
    GstRegradeContext *context; /* the one that the session works in, or NULL */
    GstCaps *caps;
    GstVideoInfo info;
    RegradeFrame description;
    gboolean hdr;
    const GstRegradeCuda *cuda; /* NULL unless the caps are of CUDA memory */
    RegradeOrientation orientation;
    GstClockTime next_time; /* for a buffer that has no timestamp */
    GstAllocator *pinned;
    GstBufferPool *pool; /* for output, when the input cannot be written */
} GstRegradeFilter;

typedef struct {
    GstBaseTransformClass parent_class;

    /* Optional. Called from the streaming thread for each frame, and with NULL on stopping. */
    void (*report)(GstRegradeFilter *filter, const RegradeReport *report);
} GstRegradeFilterClass;

#define GST_REGRADE_FILTER_CAST(object) ((GstRegradeFilter *)(object))
#define GST_REGRADE_FILTER_GET_CLASS(object) ((GstRegradeFilterClass *)G_OBJECT_GET_CLASS(object))
