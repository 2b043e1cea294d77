/* An element's model and stream from start to stop, kept in step with its properties. */
#pragma once

#include "properties.h"

/* All zeros when stopped. For the streaming thread alone. */
typedef struct {
    RegradeOptions options;
    GstRegradeProperties properties; /* those in effect */
    RegradeModel *model;             /* NULL as long as none has been needed */
    RegradeGrade *grade;             /* from a grade file, or NULL */
    RegradeStream *stream;           /* NULL until it is known where the frames are */
} GstRegradeSession;

/* `wanted` are the element's own properties, under its object lock. Posts an error if it fails. */
gboolean gst_regrade_session_start(GstRegradeSession *session, GstElement *element,
                                   GstRegradeProperties *wanted);
void gst_regrade_session_stop(GstRegradeSession *session);

/* Opens a stream in this CUDA context, unless there is one. NULL is for system memory. */
gboolean gst_regrade_session_connect(GstRegradeSession *session, void *cuda_context,
                                     GError **error);

/* Follows changed properties. What cannot be followed is left as it was, with a warning.
 * Returns whether any had changed. */
gboolean gst_regrade_session_update(GstRegradeSession *session, GstElement *element,
                                    GstRegradeProperties *wanted);
