/* Messages; and in the foreground of a terminal, keys and a status line. */
#pragma once

#include <glib-object.h>

/* Call it before any thread is started. */
void terminal_init(void);

/* Keys act on `enhancer`, and q quits `loop`. */
void terminal_start(GObject *enhancer, GMainLoop *loop);
void terminal_stop(void);

/* The status line has this, and then the settings. */
void terminal_set_status(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line on standard error, above the status line. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
