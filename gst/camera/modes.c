#include "modes.h"

/* Calls use no more than this, and a larger or faster mode only costs time. */
enum { WANTED_WIDTH = 1920, WANTED_HEIGHT = 1080, WANTED_FPS = 30 };
/* Below this rate a faster mode is preferred to a larger one. */
enum { SMOOTH_FPS = 24 };

/* The camera's raw and MJPEG modes in system memory. */
static GstCaps *usable_caps(GstDevice *camera)
{
    g_autoptr(GstCaps) offered = gst_device_get_caps(camera);
    g_autoptr(GstCaps) usable = gst_caps_from_string("video/x-raw; image/jpeg");

    return offered ? gst_caps_intersect_full(offered, usable, GST_CAPS_INTERSECT_FIRST)
                   : gst_caps_new_empty();
}

/* Settles whatever one entry of the camera's caps leaves open. */
static Mode fixate(const GstCaps *caps, guint index, int width, int height)
{
    Mode mode = {gst_caps_copy_nth(caps, index)};
    GstStructure *fields = gst_caps_get_structure(mode.caps, 0);
    int numerator = 0, denominator = 1;

    if (gst_structure_has_field(fields, "width")) {
        gst_structure_fixate_field_nearest_int(fields, "width", width ? width : WANTED_WIDTH);
        gst_structure_fixate_field_nearest_int(fields, "height", width ? height : WANTED_HEIGHT);
    }
    if (gst_structure_has_field(fields, "framerate"))
        gst_structure_fixate_field_nearest_fraction(fields, "framerate", WANTED_FPS, 1);
    if (gst_structure_has_field(fields, "format"))
        gst_structure_fixate_field_string(fields, "format", "YUY2");
    gst_structure_fixate(fields);

    gst_structure_get_int(fields, "width", &mode.width);
    gst_structure_get_int(fields, "height", &mode.height);
    gst_structure_get_fraction(fields, "framerate", &numerator, &denominator);
    mode.rate = numerator ? (double)numerator / denominator : WANTED_FPS;
    mode.is_jpeg = gst_structure_has_name(fields, "image/jpeg");
    return mode;
}

/* Grows with the area up to the wanted one. Beyond that it is negative, and falls. */
static double size_merit(const Mode *mode)
{
    const double area = (double)mode->width * mode->height;

    return area <= WANTED_WIDTH * WANTED_HEIGHT ? area : -area;
}

static gboolean is_better(const Mode *mode, const Mode *other)
{
    const double gains[] = {
        MIN(mode->rate, SMOOTH_FPS) - MIN(other->rate, SMOOTH_FPS),
        size_merit(mode) - size_merit(other),
        ABS(other->rate - WANTED_FPS) - ABS(mode->rate - WANTED_FPS),
        other->is_jpeg - mode->is_jpeg,
    };

    for (gsize i = 0; i < G_N_ELEMENTS(gains); i++)
        if (gains[i] != 0)
            return gains[i] > 0;
    return FALSE;
}

Mode mode_choose(GstDevice *camera, int width, int height)
{
    g_autoptr(GstCaps) caps = usable_caps(camera);
    Mode best = {0};

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        g_auto(Mode) mode = fixate(caps, i, width, height);
        const gboolean fits = width ? mode.width == width && mode.height == height : mode.width > 0;

        if (fits && (!best.caps || is_better(&mode, &best))) {
            mode_clear(&best);
            best = mode;
            mode.caps = NULL;
        }
    }
    return best;
}

void mode_clear(Mode *mode)
{
    gst_clear_caps(&mode->caps);
}

char *mode_describe(const Mode *mode)
{
    const char *format = gst_structure_get_string(gst_caps_get_structure(mode->caps, 0), "format");

    return g_strdup_printf("%dx%d, %.4g fps, %s", mode->width, mode->height, mode->rate,
                           mode->is_jpeg ? "MJPEG" : format);
}

char *mode_list_sizes(GstDevice *camera)
{
    g_autoptr(GstCaps) caps = usable_caps(camera);
    GString *sizes = g_string_new(" ");

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        g_auto(Mode) mode = fixate(caps, i, 0, 0);
        g_autofree char *size = g_strdup_printf(" %dx%d ", mode.width, mode.height);

        if (!strstr(sizes->str, size))
            g_string_append(sizes, size + 1);
    }
    return g_strstrip(g_string_free(sizes, FALSE));
}
