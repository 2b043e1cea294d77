/* The timing of a stream: how long each frame lasts, and when a prediction is due. */
#pragma once

#include "kernels/analysis.h"
#include "regrade.h"

/* All zeros is a stream that has seen nothing. */
typedef struct {
    bool started;
    bool insist; /* the next prediction must be heeded */
    bool hurry;
    gint64 last_time;
    double since_prediction; /* seconds */
    guint frames_since_prediction;
} RgSchedule;

/* The parameters that depend on time, for the next frame. Unless the stream `adapts`, only
 * its first frame gets a prediction. */
RgFrameParams rg_schedule_params(const RgSchedule *schedule, const RegradeSettings *settings,
                                 bool adapts, gint64 time);

/* Moves on past that frame. */
void rg_schedule_advance(RgSchedule *schedule, const RgFrameParams *params, const RgStatus *status,
                         gint64 time);

RgControls rg_controls_from(const RegradeSettings *settings);
