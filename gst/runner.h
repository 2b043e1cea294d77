/* The engine's side of an element: its model and its stream, kept in step with the properties. */
#pragma once

#include "properties.h"

/* All zeros when stopped. For the streaming thread alone. */
typedef struct {
    RegradeModel *model;
    RegradeOptions options;
    RegradeSettings settings; /* the last that the model took; they own their texts */
    RegradeGrade *grade;      /* from a grade file, or NULL */
    RegradeStream *stream;    /* NULL until it is known where the frames are */
    gboolean post_messages;
} GstRegradeRunner;

/* Posts an error if it fails. */
gboolean gst_regrade_runner_start(GstRegradeRunner *runner, GstRegradeFilter *element,
                                  const GstRegradeProperties *properties);
void gst_regrade_runner_stop(GstRegradeRunner *runner);

/* Makes sure of a stream that works in this CUDA context, or NULL for frames in system memory. */
gboolean gst_regrade_runner_connect(GstRegradeRunner *runner, void *cuda_context, GError **error);

/* Follows changed properties. What cannot be followed is left as it was, with a warning. */
void gst_regrade_runner_update(GstRegradeRunner *runner, GstRegradeFilter *element,
                               const GstRegradeProperties *properties);

/* Posts what the stream has to say after a frame: a warning, and the report if that is wanted. */
void gst_regrade_runner_post(GstRegradeRunner *runner, GstRegradeFilter *element,
                             const RegradeReport *report, GstBuffer *buffer);

/* Posts an engine's error in GStreamer's terms, and frees it. */
void gst_regrade_post_error(GstRegradeFilter *element, GError *error);
