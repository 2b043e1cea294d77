#include "sheet.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

enum { ROWS = 3, GAP = 2, CANVAS_SIDE = 2 * RG_THUMB };

static Photo *photo_of(const Canvas *canvas)
{
    Photo *photo = photo_new(CANVAS_SIDE, CANVAS_SIDE);

    for (int pixel = 0; pixel < CANVAS_SIDE * CANVAS_SIDE; pixel++) {
        /* A cell has two points, one above the other. */
        const int x = pixel % CANVAS_SIDE, y = pixel / CANVAS_SIDE;
        const Colour colour = canvas->at[2 * (y / 2 * RG_THUMB + x / 2) + y % 2];
        for (int c = 0; c < 3; c++)
            photo->rgbx[pixel][c] = photo_level(colour[c]);
    }
    return photo;
}

gboolean sheet_add_sample(GPtrArray *photos, RegradeModel *model, const Sample *sample,
                          GError **error)
{
    g_autoptr(RegradeStream) stream =
        regrade_stream_new(model, &(RegradeOptions){REGRADE_BACKEND_CPU}, error);
    Photo *after = photo_of(&sample->given);
    const RegradeFrame frame = {REGRADE_FORMAT_RGBA,
                                CANVAS_SIDE,
                                CANVAS_SIDE,
                                {after->rgbx},
                                {CANVAS_SIDE * sizeof *after->rgbx}};
    RegradeReport report;

    g_ptr_array_add(photos, photo_of(&sample->given));
    g_ptr_array_add(photos, after);
    g_ptr_array_add(photos, photo_of(&sample->wanted));
    return stream && regrade_stream_analyse(stream, &frame, 0, &report, error) &&
           regrade_stream_render(stream, &frame, &frame, error);
}

gboolean sheet_save(const GPtrArray *photos, const char *path, GError **error)
{
    const Photo *first = photos->pdata[0];
    const int width = first->width + GAP, height = first->height + GAP;
    g_autoptr(GdkPixbuf) sheet = gdk_pixbuf_new(
        GDK_COLORSPACE_RGB, FALSE, 8, (int)photos->len / ROWS * width - GAP, ROWS * height - GAP);
    const ptrdiff_t stride = gdk_pixbuf_get_rowstride(sheet);
    g_autofree char *png = NULL;
    gsize size = 0;

    gdk_pixbuf_fill(sheet, G_MAXUINT32);
    for (int i = 0; i < (int)photos->len; i++) {
        const Photo *photo = photos->pdata[i];
        guint8 *corner =
            gdk_pixbuf_get_pixels(sheet) + i % ROWS * height * stride + i / ROWS * width * 3;
        for (int pixel = 0; pixel < photo->width * photo->height; pixel++)
            memcpy(corner + pixel / photo->width * stride + pixel % photo->width * 3,
                   photo->rgbx[pixel], 3);
    }
    return gdk_pixbuf_save_to_buffer(sheet, &png, &size, "png", error, NULL) &&
           g_file_set_contents(path, png, (gssize)size, error);
}
