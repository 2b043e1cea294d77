#include "folders.h"

#include <string.h>

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *folder_list(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return NULL;

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !g_ascii_strcasecmp(dot + 1, extension);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are */
gboolean find_photos(GPtrArray *found, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_list(folder, error);

    for (guint i = 0; paths && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!find_photos(found, path, error))
                return FALSE;
        } else if (has_extension(path, "jpg") || has_extension(path, "jpeg") ||
                   has_extension(path, "png")) {
            g_ptr_array_add(found, g_canonicalize_filename(path, NULL));
        }
    }
    return paths != NULL;
}
