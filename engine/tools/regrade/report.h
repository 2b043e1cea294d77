/* What the user sees: text and a progress bar on standard error, and JSON on standard output. */
#pragma once

#include <json-glib/json-glib.h>

/* A line of text, in place of the progress bar if there is one. File names pass as they are. */
G_GNUC_PRINTF(1, 2) void say(const char *format, ...);

/* Shown only on a terminal. */
typedef struct {
    const char *name;
    gint64 start, last_drawn; /* monotonic microseconds */
} Progress;

Progress progress_start(const char *name);
void progress_show(Progress *progress, double share, guint frames);

/* Members of a JSON object. Text is mended if it is not UTF-8, and numbers that are not finite are
 * null. */
void json_set_text(JsonObject *object, const char *name, const char *text);
void json_set_number(JsonObject *object, const char *name, double number);
JsonObject *json_append_object(JsonArray *array);
void json_print(JsonObject *object, gboolean pretty);
