#include "files.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

gboolean has_extension(const char *path, const char *const *extensions)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);

    return g_strv_contains(extensions, extension);
}

gboolean is_same_file(const char *a, const char *b)
{
    GStatBuf first, second;

    return !g_stat(a, &first) && !g_stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *list_files(const char *folder, const char *except, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(folders, g_strdup(""));
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *parent = g_build_filename(folder, folders->pdata[i], NULL);
        g_autoptr(GDir) entries = g_dir_open(parent, 0, error);
        if (!entries)
            return NULL;
        for (const char *name; (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(parent, name, NULL);
            const gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
            if (name[0] == '.' || (except && is_same_file(path, except)) ||
                (is_folder && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
                continue;
            g_ptr_array_add(is_folder ? folders : files,
                            g_build_filename(folders->pdata[i], name, NULL));
        }
    }
    g_ptr_array_sort(files, compare_names);
    return g_steal_pointer(&files);
}

static gboolean fail_to_write(const char *path, GError **error)
{
    const char *cause = g_strerror(errno);

    return FAIL("Cannot write \"%s\": %s", path, cause);
}

Output *output_new(const char *path, const char *input, gboolean force, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (is_same_file(path, input))
            return FAIL_NULL("\"%s\" is the input, which is never overwritten", path);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return FAIL_NULL("\"%s\" is a folder or a device; name a file to write", path);
        if (!force)
            return FAIL_NULL("\"%s\" exists; --force overwrites it", path);
    }

    /* The path is absolute, so that no library takes it for a URL. */
    g_autofree char *folder = g_path_get_dirname(path), *here = g_get_current_dir();
    g_autofree char *draft = g_build_filename(g_path_is_absolute(folder) ? "" : here, folder,
                                              ".regrade-XXXXXX.part", NULL);
    const int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0) {
        fail_to_write(path, error);
        return NULL;
    }
    close(file);
    const Output output = {g_strdup(path), g_steal_pointer(&draft), force};
    return g_memdup2(&output, sizeof output);
}

gboolean output_write(const Output *output, const void *bytes, gsize size, GError **error)
{
    FILE *file = fopen(output->draft, "wbe");
    const gboolean written = file && fwrite(bytes, 1, size, file) == size;

    return (file && !fclose(file) && written) || fail_to_write(output->path, error);
}

gboolean output_commit(Output *output, GError **error)
{
    g_autoptr(GFile) from = g_file_new_for_path(output->draft);
    g_autoptr(GFile) to = g_file_new_for_path(output->path);
    const int file = open(output->draft, O_WRONLY | O_CLOEXEC);
    /* Without this, a crash could leave the name on a file that never reached the disk. */
    const gboolean synced = (file >= 0 && !fsync(file)) || fail_to_write(output->path, error);

    if (file >= 0)
        close(file);
    if (!synced || !keep_going(error) ||
        !g_file_move(from, to, output->force ? G_FILE_COPY_OVERWRITE : G_FILE_COPY_NONE, NULL, NULL,
                     NULL, error))
        return FALSE;
    g_clear_pointer(&output->draft, g_free);
    return TRUE;
}

void output_free(Output *output)
{
    if (output->draft)
        g_unlink(output->draft);
    g_free(output->draft);
    g_free(output->path);
    g_free(output);
}
