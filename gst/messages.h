/* What the elements post on the bus. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <regrade.h>

GST_DEBUG_CATEGORY_EXTERN(gst_regrade_debug);
#define GST_CAT_DEFAULT gst_regrade_debug

/* These post an engine's error in GStreamer's terms, and free it. `outcome` is appended to it. */
void gst_regrade_post_error(GstElement *element, GError *error);
void gst_regrade_post_warning(GstElement *element, GError *error, const char *outcome);

/* The "regrade" message for the buffer that `stream` has just analysed. */
void gst_regrade_post_report(GstBaseTransform *element, RegradeTask task, RegradeStream *stream,
                             const RegradeReport *report, GstBuffer *buffer);
