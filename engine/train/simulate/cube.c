#include "cube.h"

#include <string.h>

enum { MAX_SIDE = 256 /* the format's own limit */ };

#define FAIL(...) (g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), FALSE)

/* Reads exactly `count` finite numbers, which a comment may follow. */
static gboolean read_numbers(const char *text, float *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = (float)g_ascii_strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || (*end && *end != '#' && !g_ascii_isspace(*end)))
            return FALSE;
        text = end;
    }
    text += strspn(text, " \t");
    return !*text || *text == '#';
}

/* What follows the keyword, if the line starts with it. */
static const char *after(const char *line, const char *keyword)
{
    return g_ascii_strncasecmp(line, keyword, strlen(keyword)) ? NULL : line + strlen(keyword);
}

static gboolean states(const char *rest, int count, float first, float others)
{
    float found[3];
    return read_numbers(rest, found, count) && found[0] == first && found[1] == others &&
           found[count - 1] == others;
}

static gboolean read_keyword(const char *line, int *side, GError **error)
{
    const char *size = after(line, "LUT_3D_SIZE"), *range = after(line, "LUT_3D_INPUT_RANGE");
    const char *low = after(line, "DOMAIN_MIN"), *high = after(line, "DOMAIN_MAX");
    float number = 0;

    if (size) {
        if (!read_numbers(size, &number, 1) || number < 2 || number > MAX_SIDE ||
            number != floorf(number))
            return FAIL("LUT_3D_SIZE must be a whole number from 2 to %d", MAX_SIDE);
        *side = (int)number;
    } else if (low || high || range) {
        if (!(low ? states(low, 3, 0, 0) : high ? states(high, 3, 1, 1) : states(range, 2, 0, 1)))
            return FAIL("only tables whose input runs from 0 to 1 can be used");
    } else if (after(line, "LUT_1D_")) {
        return FAIL("only 3D tables can be used");
    } else if (after(line, "LUT_IN_VIDEO_RANGE") || after(line, "LUT_OUT_VIDEO_RANGE")) {
        return FAIL("only tables for full range can be used, and this one is for video range");
    } else if (!after(line, "TITLE")) {
        return FAIL("this is neither a known keyword nor three numbers");
    }
    return TRUE;
}

static gboolean read_line(const char *line, int *side, GArray *entries, GError **error)
{
    float rgb[3];

    if (!*line || *line == '#')
        return TRUE;
    if (g_ascii_isalpha(*line))
        return read_keyword(line, side, error);
    if (!read_numbers(line, rgb, 3))
        return FAIL("expected three numbers, with decimal points and spaces between them");
    const Colour colour = {rgb[0], rgb[1], rgb[2]};
    g_array_append_vals(entries, &colour, 1);
    return TRUE;
}

static gboolean check_count(int side, guint entries, GError **error)
{
    if (!side)
        return FAIL("it has no LUT_3D_SIZE");
    if (entries != (guint)(side * side * side))
        return FAIL("it has %u entries, and its size calls for %d", entries, side * side * side);
    return TRUE;
}

Cube *cube_parse(const char *text, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Colour));
    g_autofree char *copy = g_strdup(g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text);
    int side = 0, number = 1;

    for (char *line = copy, *next = NULL; *line; line = next, number++) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
        *end = 0;
        if (!read_line(g_strstrip(line), &side, entries, error)) {
            g_prefix_error(error, "line %d: ", number);
            return NULL;
        }
    }
    if (!check_count(side, entries->len, error))
        return NULL;

    Cube *cube = g_new(Cube, 1);
    *cube = (Cube){side, g_array_steal(entries, NULL)};
    return cube;
}

/* A Hald image of level n is n^3 pixels square, and holds a cube of side n^2 in reading order. */
static Cube *hald_load(const char *path, GError **error)
{
    g_autoptr(Photo) image = photo_load(path, G_MAXINT, error);
    if (!image)
        return NULL;

    const int level = (int)lround(cbrt(image->width)), side = level * level;
    if (level < 2 || side > MAX_SIDE || image->width != side * level ||
        image->height != image->width) {
        (void)FAIL("%s: a Hald image is n^3 pixels square, not %dx%d", path, image->width,
                   image->height);
        return NULL;
    }
    Cube *cube = g_new(Cube, 1);
    *cube = (Cube){side, g_new(Colour, (gsize)side * side * side)};
    for (int i = 0; i < side * side * side; i++)
        cube->entries[i] = (Colour){image->rgbx[i][0], image->rgbx[i][1], image->rgbx[i][2]} / 255;
    return cube;
}

Cube *cube_load(const char *path, GError **error)
{
    g_autofree char *text = NULL;

    if (has_extension(path, "png"))
        return hald_load(path, error);
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    Cube *cube = cube_parse(text, error);
    if (!cube)
        g_prefix_error(error, "%s: ", path);
    return cube;
}

void cube_free(Cube *cube)
{
    g_free(cube->entries);
    g_free(cube);
}
