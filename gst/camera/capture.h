/* A camera that is switched on. The callbacks run in the main loop, and may free the capture. */
#pragma once

#include "modes.h"

typedef struct Capture Capture;

typedef struct {
    /* The newest frame. Its timestamp is when it arrived, by gst_util_get_timestamp(). */
    void (*frame)(void *data, GstSample *sample);
    void (*failed)(void *data, const GError *error);
} CaptureEvents;

/* Neither waits for the camera. */
Capture *capture_new(GstDevice *camera, const Mode *mode, const CaptureEvents *events, void *data,
                     GError **error);
void capture_free(Capture *capture);

/* Waits until the cameras of all freed captures are closed. */
void capture_finish(void);
