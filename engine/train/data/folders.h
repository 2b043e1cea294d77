/* Finding files. */
#pragma once

#include <glib.h>

/* The paths of a folder's entries, sorted, without the hidden ones. */
GPtrArray *folder_list(const char *folder, GError **error);
bool has_extension(const char *path, const char *extension);

/* Adds the paths of the JPEG and PNG files in and below a folder. */
gboolean find_photos(GPtrArray *found, const char *folder, GError **error);
