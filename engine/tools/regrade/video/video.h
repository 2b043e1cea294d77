/* A video through libregrade, from file to file. */
#pragma once

#include "encoder.h"
#include "files.h"
#include "findings.h"

typedef struct {
    RegradeConfig config;
    EncoderChoice encoder;
    gboolean drop_tracks;

    const char *input;
    const Output *output;
    Findings *findings;
    JsonObject *result; /* a video adds "frames", "encoder", "converted" and "dropped" */
} Job;

gboolean video_convert(const Job *job, GError **error);
