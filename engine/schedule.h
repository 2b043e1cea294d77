/* A stream's sense of time: how long each frame took, and when the network is due. */
#pragma once

#include "kernels/analysis.h"
#include "regrade.h"

/* All zeros is a stream that has seen nothing. */
typedef struct {
    bool started;
    bool insist; /* the next prediction must be heeded */
    bool hurry;
    gint64 last_time;
    double since_network; /* seconds */
    guint frames_since_network;
} RgSchedule;

/* The cues that depend on time, for the next frame. */
RgCues rg_schedule_cues(const RgSchedule *schedule, const RegradeSettings *settings, gint64 time);

/* Moves on past that frame. */
void rg_schedule_advance(RgSchedule *schedule, const RgCues *cues, const RgStatus *status,
                         gint64 time);
