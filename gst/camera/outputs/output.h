/* Where graded frames go. Everything here runs in the main loop. */
#pragma once

#include <gst/video/video.h>

#define OUTPUT_NAME "Regrade"
#define OUTPUT_NODE "regrade" /* in PipeWire */
#define LOOPBACK_DRIVER "v4l2 loopback"

typedef struct Output Output;

struct Output {
    void (*write)(Output *output, GstBuffer *frame);
    void (*free)(Output *output);

    gboolean is_vital; /* the camera goes with it */
    gboolean watched;
    GError *error;    /* why it has ended, if it has */
    GSource *changed; /* its owner's, which is woken when either of those changes; or NULL */
};

/* The frames are as `info` describes them. */
Output *pipewire_output_new(const GstVideoInfo *info, GError **error);
Output *loopback_output_new(const GstVideoInfo *info, const char *path, GError **error);
Output *preview_output_new(const GstVideoInfo *info, GError **error);
void output_free(void *output);

/* Fails, with the cure, if there is no PipeWire to offer a camera through. */
gboolean pipewire_check(GError **error);

/* The path of the v4l2loopback device that is labelled OUTPUT_NAME, or NULL. */
char *loopback_find(void);

/* For the outputs themselves. */
void output_set_watched(Output *output, gboolean watched);
void output_end(Output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);
