/* The command line. The options that the elements share come from regrade_properties(). */
#pragma once

#include <regrade.h>

/* Indexed by RegradeTask. */
enum { TASK_COUNT = 2, ALL_TASKS = (1 << TASK_COUNT) - 1 };
extern const char *const task_names[TASK_COUNT];

gboolean task_from_name(const char *name, RegradeTask *task, GError **error);

typedef struct {
    const char *operands; /* as the help shows them */
    int operand_count;
    const char *summary;
    const GOptionEntry *entries;
    guint tasks; /* a bit for each task whose properties are options */
} Syntax;

typedef struct {
    /* Each has the options that apply to its task. The strings live as long as the program. */
    RegradeConfig configs[TASK_COUNT];
    const char *first_given; /* the name of the first property on the command line, or NULL */
    gboolean mode_given;
} Options;

/* Leaves the command's name and the operands in `argv`. */
gboolean options_parse(Options *options, const Syntax *syntax, int argc, char **argv,
                       GError **error);
