/* The commands. Each gets the arguments from its own name on, and fails with `error` unset if it
 * has said why already. */
#pragma once

#include <glib.h>

typedef gboolean Command(int argc, char **argv, GError **error);

Command command_convert; /* enhance and unfilter */
Command command_inspect;
Command command_eval;
Command command_bench;
