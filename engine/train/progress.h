/* Tells the user how training goes. */
#pragma once

#include "loss/loss.h"

typedef struct {
    gint64 start, last_shown; /* monotonic microseconds */
    int first_step, steps, batch;
} Progress;

Progress progress_start(int first_step, int steps, int batch);

/* On a terminal, rewrites one line a few times a second. */
void progress_show(Progress *progress, int step, const Score *training);

/* Prints a line that stays. */
void progress_report(const Progress *progress, int step, const Score *training,
                     const Score *validation);

/* Starts a CSV file, or drops the rows after `step` from that of a run which resumes there. */
gboolean log_start(const char *path, int step, GError **error);
gboolean log_add(const char *path, int step, float rate, const Score *training,
                 const Score *validation, GError **error);
