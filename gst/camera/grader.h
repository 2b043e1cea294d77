/* Decodes and grades frames on the caller's thread. It outlasts every capture, and so do its
 * settings and a held grade. */
#pragma once

#include "modes.h"

#include <gst/video/video.h>
#include <regrade.h>

typedef struct {
    GstElement *pipeline, *enhancer, *sink;
    GstPad *input;
    GstVideoInfo info;   /* of the graded frames */
    gboolean full_range; /* the camera's are, as JPEG always is */
} Grader;

Grader *grader_new(const Mode *mode, const RegradeConfig *config, GError **error);
void grader_free(Grader *grader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grader, grader_free)

/* Begins a new stream, with the caps of this frame. */
void grader_restart(Grader *grader, GstSample *first);

/* NULL with no error for a frame that cannot be decoded. */
GstBuffer *grader_process(Grader *grader, GstSample *sample, GError **error);

GstBuffer *grader_black_frame(const Grader *grader);
