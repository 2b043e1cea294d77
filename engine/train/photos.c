#include "photos.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

enum { KEPT_SIDE = 256, VALIDATE_EVERY = 20 };

Photo *photo_load(const char *path, int short_side, GError **error)
{
    g_autoptr(GdkPixbuf) stored = gdk_pixbuf_new_from_file(path, error);
    if (!stored) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(stored);
    const int width = gdk_pixbuf_get_width(upright), height = gdk_pixbuf_get_height(upright);
    const double scale = MIN(1, (double)short_side / MIN(width, height));
    g_autoptr(GdkPixbuf) small = gdk_pixbuf_scale_simple(
        upright, (int)(width * scale + 0.5), (int)(height * scale + 0.5), GDK_INTERP_BILINEAR);
    g_autoptr(GdkPixbuf) rgba = gdk_pixbuf_add_alpha(small, FALSE, 0, 0, 0);

    Photo *photo = g_new0(Photo, 1);
    photo->width = gdk_pixbuf_get_width(rgba);
    photo->height = gdk_pixbuf_get_height(rgba);
    photo->rgbx = g_memdup2(gdk_pixbuf_read_pixels(rgba), gdk_pixbuf_get_byte_length(rgba));
    return photo;
}

void photo_free(Photo *photo)
{
    g_free(photo->rgbx);
    g_free(photo);
}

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
static gboolean find_photos(GPtrArray *found, const char *folder, GError **error)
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

typedef struct {
    const char *path;
    Photo *photo;
    GError *error;
} Load;

static void load_one(void *loads, int index)
{
    Load *load = (Load *)loads + index;
    load->photo = photo_load(load->path, KEPT_SIDE, &load->error);
}

PhotoSet *photo_set_load(const char *folder, const char *as_is, RgWorkers *workers, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) as_is_paths = g_ptr_array_new_with_free_func(g_free);

    if (!find_photos(paths, folder, error) || (as_is && !find_photos(as_is_paths, as_is, error)))
        return NULL;
    if (paths->len < 2) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "%s holds %u JPEG or PNG photos, and training needs at least 2", folder,
                    paths->len);
        return NULL;
    }
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < as_is_paths->len; i++)
        g_hash_table_add(marked, as_is_paths->pdata[i]);

    g_autofree Load *loads = g_new0(Load, paths->len);
    for (guint i = 0; i < paths->len; i++)
        loads[i].path = paths->pdata[i];
    rg_workers_run(workers, (int)paths->len, load_one, loads);

    g_autoptr(PhotoSet) set = g_new(PhotoSet, 1);
    GError *failure = NULL;
    set->training = g_ptr_array_new_with_free_func((GDestroyNotify)photo_free);
    set->validation = g_ptr_array_new_with_free_func((GDestroyNotify)photo_free);
    for (guint i = 0; i < paths->len; i++) {
        if (loads[i].photo) {
            loads[i].photo->as_is = g_hash_table_contains(marked, loads[i].path);
            g_ptr_array_add(i % VALIDATE_EVERY == 1 ? set->validation : set->training,
                            loads[i].photo);
        } else {
            g_propagate_error(failure ? NULL : &failure, loads[i].error);
        }
    }
    if (failure)
        g_propagate_error(error, failure);
    return failure ? NULL : g_steal_pointer(&set);
}

void photo_set_free(PhotoSet *set)
{
    g_ptr_array_unref(set->training);
    g_ptr_array_unref(set->validation);
    g_free(set);
}
