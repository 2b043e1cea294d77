/* Caps, CUDA contexts and pools. */
#pragma once

#include "state.h"

/* Copies the session's model to where caps queries, on other threads, can read it. */
void gst_regrade_publish_model(GstRegradeFilter *self);
GstCaps *gst_regrade_transform_caps(GstBaseTransform *base, GstPadDirection direction,
                                    GstCaps *caps, GstCaps *filter);
gboolean gst_regrade_set_caps(GstBaseTransform *base, GstCaps *in, GstCaps *out);
gboolean gst_regrade_propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query);
/* Moves the work to a context, or with NULL to system memory. Posts an error if it fails. */
gboolean gst_regrade_use_context(GstRegradeFilter *self, GstRegradeContext *context);
/* A buffer to render `in` into. Posts an error if it fails. */
GstBuffer *gst_regrade_output_buffer(GstRegradeFilter *self, GstBuffer *in);
void gst_regrade_drop_pool(GstRegradeFilter *self);
