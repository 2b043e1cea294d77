/* Tells the user how training goes. */
#pragma once

#include "loss.h"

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
