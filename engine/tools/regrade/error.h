/* The command's errors, and interruption by a signal. */
#pragma once

#include <glib.h>

#define COMMAND_ERROR command_error_quark()
GQuark command_error_quark(void);

/* These set `error`, and are FALSE or NULL. A usage error ends the program with status 2. */
#define FAIL(...) (g_set_error(error, COMMAND_ERROR, 0, __VA_ARGS__), FALSE)
#define FAIL_NULL(...) (g_set_error(error, COMMAND_ERROR, 0, __VA_ARGS__), NULL)
#define FAIL_USAGE(...)                                                                            \
    (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, __VA_ARGS__), FALSE)

/* From now on a signal only makes keep_going() fail, so that unfinished files are removed. */
void catch_signals(void);
int caught_signal(void);
gboolean keep_going(GError **error);
