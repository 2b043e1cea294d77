/* The command line. The elements' options are made from their properties. */
#pragma once

#include <gst/gst.h>
#include <regrade.h>

/* Indexed by RegradeTask. */
enum { TASK_COUNT = 2, ALL_TASKS = (1 << TASK_COUNT) - 1 };
extern const char *const task_names[TASK_COUNT];

gboolean task_from_name(const char *name, RegradeTask *task, GError **error);

/* A new element for a task, with these of its properties set; `properties` may be NULL. */
GstElement *element_for(RegradeTask task, const GstStructure *properties);

typedef struct {
    const char *operands; /* as the help shows them */
    int operand_count;
    const char *summary;
    const GOptionEntry *entries;
    guint tasks; /* a bit for each task whose element's properties are options */
} Syntax;

/* Leaves the command's name and the operands in `argv`. Returns the properties that were set. */
GstStructure *options_parse(const Syntax *syntax, int argc, char **argv, GError **error);
