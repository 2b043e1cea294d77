/* Runs regrade-train in the test's folder. */
#pragma once

#include "scene.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* Returns what it said on failing, or NULL. */
char *train(const char *arguments);
/* What the last run printed. */
const char *train_output(void);
void assert_refused(const char *arguments, const char *cause);

/* NULL if there is no such file. */
GBytes *contents(const char *name);

/* As a PNG, whatever its name. */
void save_photo(const char *name, const Picture *picture);
