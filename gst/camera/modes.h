/* A camera's modes: format, size and rate. */
#pragma once

#include <gst/gst.h>

typedef struct {
    GstCaps *caps; /* fixed; NULL if there is no such mode */
    int width, height;
    double rate; /* frames a second */
    gboolean is_jpeg;
} Mode;

/* The mode that suits a call best; of this size, unless `width` is 0. */
Mode mode_choose(GstDevice *camera, int width, int height);
void mode_clear(Mode *mode);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mode, mode_clear)

/* As in "1280x720, 30 fps, MJPEG". */
char *mode_describe(const Mode *mode);

/* The camera's sizes, as in "1280x720 640x480". */
char *mode_list_sizes(GstDevice *camera);
