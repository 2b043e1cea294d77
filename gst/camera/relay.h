/* Runs the camera while an output is watched, and keeps frames coming while the camera is away. */
#pragma once

#include "grader.h"

/* Runs `loop` until it is quit, or fails. `outputs` loses those that end. */
gboolean relay_run(GMainLoop *loop, GstDevice *camera, const Mode *mode, Grader *grader,
                   GPtrArray *outputs, GError **error);
