#include "progress.h"

#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

Progress progress_start(int first_step, int steps, int batch)
{
    return (Progress){g_get_monotonic_time(), 0, first_step, steps, batch};
}

static char *describe(const Progress *progress, int step, const Score *training)
{
    const double seconds = (double)(g_get_monotonic_time() - progress->start) / G_USEC_PER_SEC;
    const double pace = MAX(step - progress->first_step, 1) / seconds;
    const int left = (int)((progress->steps - step) / pace);

    return g_strdup_printf("step %d/%d  loss %.3f  %.0f samples/s  %d:%02d left", step,
                           progress->steps, training->loss / training->samples,
                           pace * progress->batch, left / 60, left % 60);
}

void progress_show(Progress *progress, int step, const Score *training)
{
    if (!isatty(STDERR_FILENO) ||
        g_get_monotonic_time() - progress->last_shown < G_USEC_PER_SEC / 4)
        return;
    g_autofree char *line = describe(progress, step, training);
    g_printerr(CLEAR_LINE "%s", line);
    progress->last_shown = g_get_monotonic_time();
}

void progress_report(const Progress *progress, int step, const Score *training,
                     const Score *validation)
{
    g_autofree char *line = describe(progress, step, training);

    if (isatty(STDERR_FILENO))
        g_printerr(CLEAR_LINE);
    g_print("%s | validation loss %.3f  %.2f dB  %.1f%% right\n", line,
            validation->loss / validation->samples,
            validation->decibels / MAX(validation->graded, 1),
            100 * validation->right / validation->samples);
}
