/* The base class's state, for its own files: filter.c, negotiate.c and process.c. */
#pragma once

#include "cudamemory.h"
#include "runner.h"
#include "video.h"

typedef struct {
    /* Guarded by the object lock. */
    GstRegradeProperties properties;
    RegradeModel *model; /* the runner's, for caps queries; NULL when stopped */

    /* For the streaming thread alone. */
    GstRegradeRunner runner;
    GstRegradeContext *context; /* the one that the runner works in, or NULL */
    GstCaps *caps;
    GstVideoInfo info;
    RegradeFrame description;
    gboolean hdr, cuda_memory;
    RegradeOrientation orientation;
    GstClockTime next_time; /* for a buffer that has no timestamp */
    GstAllocator *pinned;
    GstBufferPool *pool; /* for output, when the input cannot be written */
} GstRegradeFilterPrivate;

GstRegradeFilterPrivate *gst_regrade_filter_private(void *filter);

/* negotiate.c */
/* Tells caps queries of the runner's present model. */
void gst_regrade_publish_model(GstRegradeFilter *filter);
GstCaps *gst_regrade_transform_caps(GstBaseTransform *base, GstPadDirection direction,
                                    GstCaps *caps, GstCaps *filter);
gboolean gst_regrade_set_caps(GstBaseTransform *base, GstCaps *in, GstCaps *out);
gboolean gst_regrade_propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query);
/* Moves the work to a context, or with NULL to system memory. Posts an error if it fails. */
gboolean gst_regrade_use_context(GstRegradeFilter *filter, GstRegradeContext *context);
/* A buffer to render `in` into. Posts an error if it fails. */
GstBuffer *gst_regrade_output_buffer(GstRegradeFilter *filter, GstBuffer *in);
void gst_regrade_drop_pool(GstRegradeFilterPrivate *self);

/* process.c */
GstFlowReturn gst_regrade_generate_output(GstBaseTransform *base, GstBuffer **out);
