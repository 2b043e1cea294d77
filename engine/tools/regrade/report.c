#include "report.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, NAME_WIDTH = 24, REDRAW_MICROSECONDS = 100000 };

static gboolean bar_is_shown;

static void progress_end(void)
{
    if (!bar_is_shown)
        return;
    (void)fputs("\r\033[K", stderr);
    bar_is_shown = FALSE;
}

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_end();
    (void)fprintf(stderr, "%s\n", line);
}

Progress progress_start(const char *name)
{
    return (Progress){name, g_get_monotonic_time()};
}

void progress_show(Progress *progress, double share, guint frames)
{
    const gint64 now = g_get_monotonic_time();
    const double seconds = (double)(now - progress->start) / G_USEC_PER_SEC;
    char bar[BAR_WIDTH + 1] = "";

    if (now - progress->last_drawn < REDRAW_MICROSECONDS || !isatty(STDERR_FILENO))
        return;
    share = CLAMP(share, 1e-3, 1);
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '-';

    /* A line that wraps cannot be drawn over. */
    g_autofree char *whole = g_filename_display_basename(progress->name);
    g_autofree char *name = g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), NAME_WIDTH));
    const int left = (int)(seconds * (1 - share) / share);
    (void)fprintf(stderr, "\r%s [%s] %3.0f%%  %.0f fps  %d:%02d left\033[K", name, bar, 100 * share,
                  frames / seconds, left / 60, left % 60);
    progress->last_drawn = now;
    bar_is_shown = TRUE;
}

void json_set_text(JsonObject *object, const char *name, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    json_object_set_string_member(object, name, valid);
}

void json_set_number(JsonObject *object, const char *name, double number)
{
    if (isfinite(number))
        json_object_set_double_member(object, name, number);
    else
        json_object_set_null_member(object, name);
}

JsonObject *json_append_object(JsonArray *array)
{
    JsonObject *object = json_object_new();

    json_array_add_object_element(array, object);
    return object;
}

void json_print(JsonObject *object, gboolean pretty)
{
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, pretty);

    progress_end();
    (void)puts(text);
    (void)fflush(stdout);
}
