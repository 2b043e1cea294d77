#include "photos.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

enum { VALIDATE_EVERY = 20 };

#define FAIL(...) (g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), FALSE)

Photo *photo_new(int width, int height)
{
    Photo *photo = g_new(Photo, 1);

    *photo = (Photo){width, height, g_malloc0_n((gsize)width * (gsize)height, 4)};
    return photo;
}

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

    Photo *photo = photo_new(gdk_pixbuf_get_width(rgba), gdk_pixbuf_get_height(rgba));
    memcpy(photo->rgbx, gdk_pixbuf_read_pixels(rgba), gdk_pixbuf_get_byte_length(rgba));
    return photo;
}

void photo_free(Photo *photo)
{
    if (photo->target)
        g_free(photo->target->rgbx);
    g_free(photo->target);
    g_free(photo->rgbx);
    g_free(photo);
}

typedef struct {
    const char *path, *target_path;
    int short_side;
    bool as_is;
    const char *mask_path;
    Photo *photo;
    GError *error;
} Load;

/* The files' own sizes are compared too, as shrinking hides a difference in scale. */
static gboolean load_target(const Load *load, GError **error)
{
    Photo *photo = load->photo;
    int sides[2][2] = {{0}};

    photo->target = photo_load(load->target_path, load->short_side, error);
    if (!photo->target)
        return FALSE;
    gdk_pixbuf_get_file_info(load->path, &sides[0][0], &sides[0][1]);
    gdk_pixbuf_get_file_info(load->target_path, &sides[1][0], &sides[1][1]);
    if (photo->width != photo->target->width || photo->height != photo->target->height ||
        MAX(sides[0][0], sides[0][1]) != MAX(sides[1][0], sides[1][1]))
        return FAIL("%s (%dx%d) and its partner %s (%dx%d) differ in size or orientation",
                    load->path, sides[0][0], sides[0][1], load->target_path, sides[1][0],
                    sides[1][1]);
    return TRUE;
}

static gboolean load_mask(const Load *load, GError **error)
{
    g_autoptr(Photo) mask = photo_load(load->mask_path, load->short_side, error);
    Photo *photo = load->photo;

    if (!mask)
        return FALSE;
    if (mask->width != photo->width || mask->height != photo->height)
        return FAIL("%s and its mask %s differ in size or orientation", load->path,
                    load->mask_path);
    for (int i = 0; i < photo->width * photo->height; i++)
        photo->rgbx[i][3] = mask->rgbx[i][0];
    photo->has_mask = true;
    return TRUE;
}

static void load_one(void *loads, int index)
{
    Load *load = (Load *)loads + index;

    load->photo = photo_load(load->path, load->short_side, &load->error);
    if (!load->photo)
        return;
    load->photo->as_is = load->as_is;
    if ((load->target_path && !load_target(load, &load->error)) ||
        (load->mask_path && !load_mask(load, &load->error)))
        g_clear_pointer(&load->photo, photo_free);
}

static PhotoSet *load_all(const char *folder, Load *loads, guint count, RgWorkers *workers,
                          GError **error)
{
    if (count < 2) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "%s holds %u JPEG or PNG photos, and training needs at least 2", folder, count);
        return NULL;
    }
    rg_workers_run(workers, (int)count, load_one, loads);

    g_autoptr(PhotoSet) set = g_new(PhotoSet, 1);
    GError *failure = NULL;
    set->training = g_ptr_array_new_with_free_func((GDestroyNotify)photo_free);
    set->validation = g_ptr_array_new_with_free_func((GDestroyNotify)photo_free);
    for (guint i = 0; i < count; i++) {
        if (loads[i].photo)
            g_ptr_array_add(i % VALIDATE_EVERY == 1 ? set->validation : set->training,
                            loads[i].photo);
        else
            g_propagate_error(failure ? NULL : &failure, loads[i].error);
    }
    if (failure)
        g_propagate_error(error, failure);
    return failure ? NULL : g_steal_pointer(&set);
}

/* Photos that are matched with others. A stem is a path within the side's folder, without its
 * extension. */
typedef struct {
    char *folder;
    GPtrArray *paths;
    GHashTable *by_stem;
} Side;

static void side_clear(Side *side)
{
    g_free(side->folder);
    g_clear_pointer(&side->paths, g_ptr_array_unref);
    g_clear_pointer(&side->by_stem, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static char *stem_of(const Side *side, const char *path)
{
    const char *within = path + strlen(side->folder);
    return g_strndup(within, (gsize)(strrchr(within, '.') - within));
}

static gboolean side_list(Side *side, const char *folder, const char *name, GError **error)
{
    g_autofree char *own = g_build_filename(folder, name, NULL);

    *side = (Side){g_canonicalize_filename(own, NULL), g_ptr_array_new_with_free_func(g_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!find_photos(side->paths, side->folder, error))
        return FALSE;
    for (guint i = 0; i < side->paths->len; i++) {
        char *path = side->paths->pdata[i];
        if (!g_hash_table_insert(side->by_stem, stem_of(side, path), path))
            return FAIL("%s has the same stem as another photo, so its partner is unclear", path);
    }
    return TRUE;
}

static const char *partner_of(const Side *side, guint index, const Side *other)
{
    g_autofree char *stem = stem_of(side, side->paths->pdata[index]);
    return g_hash_table_lookup(other->by_stem, stem);
}

PhotoSet *photo_set_load(const char *folder, const char *as_is, const char *masks, int short_side,
                         RgWorkers *workers, GError **error)
{
    g_autoptr(GPtrArray) as_is_paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(Side)
        photos = {g_canonicalize_filename(folder, NULL), g_ptr_array_new_with_free_func(g_free)},
        masked = {0};
    guint matches = 0;

    if (!find_photos(photos.paths, folder, error) ||
        (as_is && !find_photos(as_is_paths, as_is, error)) ||
        (masks && !side_list(&masked, masks, NULL, error)))
        return NULL;
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < as_is_paths->len; i++)
        g_hash_table_add(marked, as_is_paths->pdata[i]);

    g_autofree Load *loads = g_new(Load, photos.paths->len);
    for (guint i = 0; i < photos.paths->len; i++) {
        loads[i] = (Load){photos.paths->pdata[i], NULL, short_side,
                          g_hash_table_contains(marked, photos.paths->pdata[i]),
                          masks ? partner_of(&photos, i, &masked) : NULL};
        matches += loads[i].mask_path != NULL;
    }
    if (masks && !matches) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "no mask in %s has the path that a photo has in %s", masks, folder);
        return NULL;
    }
    return load_all(folder, loads, photos.paths->len, workers, error);
}

static gboolean all_have_partners(const Side *side, const Side *other, GError **error)
{
    for (guint i = 0; i < side->paths->len; i++)
        if (!partner_of(side, i, other))
            return FAIL("%s has no partner in %s", (const char *)side->paths->pdata[i],
                        other->folder);
    return TRUE;
}

PhotoSet *photo_set_load_pairs(const char *folder, int short_side, RgWorkers *workers,
                               GError **error)
{
    g_auto(Side) inputs = {0}, targets = {0};

    if (!side_list(&inputs, folder, "input", error) ||
        !side_list(&targets, folder, "target", error) ||
        !all_have_partners(&inputs, &targets, error) ||
        !all_have_partners(&targets, &inputs, error))
        return NULL;
    g_autofree Load *loads = g_new(Load, inputs.paths->len);
    for (guint i = 0; i < inputs.paths->len; i++)
        loads[i] = (Load){inputs.paths->pdata[i], partner_of(&inputs, i, &targets), short_side};
    return load_all(inputs.folder, loads, inputs.paths->len, workers, error);
}

void photo_set_free(PhotoSet *set)
{
    g_ptr_array_unref(set->training);
    g_ptr_array_unref(set->validation);
    g_free(set);
}
