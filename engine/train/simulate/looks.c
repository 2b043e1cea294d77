#include "looks.h"

#include <string.h>

static void look_free(Look *look)
{
    g_free(look->name);
    g_clear_pointer(&look->centre, cube_free);
    g_clear_pointer(&look->edge, cube_free);
    g_free(look);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Look, look_free)

/* Stretches the picture over the thumbnail. */
static void set_mask(Look *look, const Photo *mask)
{
    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const int column = cell % RG_THUMB, row = cell / RG_THUMB;
        const float x = rg_max(((float)column + 0.5f) / RG_THUMB * (float)mask->width - 0.5f, 0);
        const float y = rg_max(((float)row + 0.5f) / RG_THUMB * (float)mask->height - 0.5f, 0);
        const int left = (int)x, right = MIN(left + 1, mask->width - 1);
        float value[2];

        for (int i = 0; i < 2; i++) {
            const int start = MIN((int)y + i, mask->height - 1) * mask->width;
            value[i] =
                rg_lerp(mask->rgbx[start + left][0], mask->rgbx[start + right][0], x - (float)left);
        }
        look->mask[cell] = rg_lerp(value[0], value[1], y - floorf(y)) / 255;
    }
}

static gboolean load_parts(Look *look, const char *folder, GError **error)
{
    g_autofree char *centre = g_build_filename(folder, "centre.cube", NULL);
    g_autofree char *edge = g_build_filename(folder, "edge.cube", NULL);
    g_autofree char *mask_path = g_build_filename(folder, "mask.png", NULL);

    look->centre = cube_load(centre, error);
    look->edge = look->centre ? cube_load(edge, error) : NULL;
    g_autoptr(Photo) mask = look->edge ? photo_load(mask_path, RG_THUMB, error) : NULL;
    if (!mask)
        return FALSE;
    if (look->centre->side != look->edge->side) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s and %s differ in size", centre,
                    edge);
        return FALSE;
    }
    set_mask(look, mask);
    return TRUE;
}

/* Whether strong colours all come out nearly grey. */
static bool is_monochrome(const Cube *cube)
{
    for (int c = 0; c < 3; c++) {
        Colour strong = {0.25f, 0.25f, 0.25f};
        strong[c] = 0.75f;
        const RgCubePlace place = cube_place(cube->side, strong);
        const Colour out = cube_look_up(cube, &place);
        if (fabsf(out[c] - (out[(c + 1) % 3] + out[(c + 2) % 3]) / 2) > 0.08f)
            return false;
    }
    return true;
}

static bool is_even(const Look *look)
{
    const int entries = look->centre->side * look->centre->side * look->centre->side;
    float difference = 0, mean = 0, square = 0;

    for (int i = 0; look->edge && i < 3 * entries; i++)
        difference +=
            fabsf(look->edge->entries[i / 3][i % 3] - look->centre->entries[i / 3][i % 3]);
    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        mean += look->mask[cell] / RG_THUMB_CELLS;
        square += look->mask[cell] * look->mask[cell] / RG_THUMB_CELLS;
    }
    return difference / (float)(3 * entries) * sqrtf(rg_max(square - mean * mean, 0)) < 1.5f / 255;
}

static gboolean add_look(GPtrArray *looks, const char *path, GError **error)
{
    g_autoptr(Look) look = g_new0(Look, 1);

    look->name = g_filename_display_basename(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (!load_parts(look, path, error))
            return FALSE;
    } else {
        look->centre = cube_load(path, error);
        if (!look->centre)
            return FALSE;
        char *dot = strrchr(look->name, '.');
        if (dot)
            *dot = 0;
    }
    look->monochrome = is_monochrome(look->centre);
    look->even = is_even(look);
    g_ptr_array_add(looks, g_steal_pointer(&look));
    return TRUE;
}

GPtrArray *looks_load(const char *path, GError **error)
{
    g_autoptr(GPtrArray) looks = g_ptr_array_new_with_free_func((GDestroyNotify)look_free);

    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_look(looks, path, error) ? g_steal_pointer(&looks) : NULL;

    g_autoptr(GPtrArray) entries = folder_list(path, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        const bool is_look = g_file_test(entry, G_FILE_TEST_IS_DIR) ||
                             has_extension(entry, "cube") || has_extension(entry, "png");
        if (is_look && !add_look(looks, entry, error))
            return NULL;
    }
    return entries ? g_steal_pointer(&looks) : NULL;
}

void look_apply(const Look *look, Canvas *canvas, float strength)
{
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour in = canvas->at[point];
        canvas->at[point] =
            colour_clamp(in + (look_colour(look, in, look->mask[point / 2]) - in) * strength);
    }
}

Colour look_at(const Look *look, Colour colour, float x, float y)
{
    const float column = rg_clamp(x * RG_THUMB - 0.5f, 0, RG_THUMB - 1.001f);
    const float row = rg_clamp(y * RG_THUMB - 0.5f, 0, RG_THUMB - 1.001f);
    const float *mask = &look->mask[(int)row * RG_THUMB + (int)column],
                dx = column - floorf(column);
    const float edge = rg_lerp(rg_lerp(mask[0], mask[1], dx),
                               rg_lerp(mask[RG_THUMB], mask[RG_THUMB + 1], dx), row - floorf(row));

    return colour_clamp(look_colour(look, colour, edge));
}
