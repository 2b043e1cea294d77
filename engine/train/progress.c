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

    return g_strdup_printf("step %d/%d  loss %.3f  %.*f samples/s  %d:%02d left", step,
                           progress->steps, training->loss / training->samples,
                           pace * progress->batch < 100, pace * progress->batch, left / 60,
                           left % 60);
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
    g_print("%s | validation loss %.3f  %.2f dB", line, validation->loss / validation->samples,
            mean_decibels(validation));
    if (validation->right > 0) /* an image-to-image network predicts no label */
        g_print("  %.1f%% right", 100 * validation->right / validation->samples);
    g_print("\n");
}

gboolean log_start(const char *path, int step, GError **error)
{
    g_autoptr(GString) kept = g_string_new("step,rate,loss,psnr,validation_loss,validation_psnr\n");
    g_autofree char *old = NULL;

    if (step && g_file_get_contents(path, &old, NULL, NULL)) {
        g_auto(GStrv) rows = g_strsplit(old, "\n", -1);
        for (char **row = rows; *row; row++)
            if (g_ascii_isdigit(**row) && g_ascii_strtoll(*row, NULL, 10) <= step)
                g_string_append_printf(kept, "%s\n", *row);
    }
    return g_file_set_contents(path, kept->str, -1, error);
}

/* The file is short, and rewriting it means that no kill can leave half a row. */
gboolean log_add(const char *path, int step, float rate, const Score *training,
                 const Score *validation, GError **error)
{
    g_autofree char *old = NULL;

    if (!g_file_get_contents(path, &old, NULL, error))
        return FALSE;
    g_autofree char *longer = g_strdup_printf(
        "%s%d,%g,%.5f,%.2f,%.5f,%.2f\n", old, step, rate, training->loss / training->samples,
        mean_decibels(training), validation->loss / validation->samples, mean_decibels(validation));
    return g_file_set_contents(path, longer, -1, error);
}
