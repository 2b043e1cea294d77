/* Finding inputs, and writing outputs so that nothing is lost. */
#pragma once

#include <glib.h>

/* Whether `path` ends in a dot and one of the extensions, in any letter case. */
gboolean has_extension(const char *path, const char *const *extensions);

gboolean is_same_file(const char *a, const char *b);

/* The files in and below a folder, sorted, as paths from it. Leaves out hidden ones, links to
 * folders, and the folder `except`, which may be NULL. */
GPtrArray *list_files(const char *folder, const char *except, GError **error);

/* A file that has a hidden name until it is complete, and is removed if it never is. */
typedef struct {
    char *path, *draft;
    gboolean force;
} Output;

/* Refuses to replace `input`, or any other file without `force`. */
Output *output_new(const char *path, const char *input, gboolean force, GError **error);
gboolean output_write(const Output *output, const void *bytes, gsize size, GError **error);
gboolean output_commit(Output *output, GError **error);
void output_free(Output *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
