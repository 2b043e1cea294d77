#include "photo.h"

#include "error.h"

#include <gexiv2/gexiv2.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <vips/vips.h>

typedef struct {
    const char *extensions[3];
    const char *saver; /* with settings that are lossless, or visually so */
    gboolean has_alpha, has_16_bits;
} PhotoFormat;

static const PhotoFormat formats[] = {
    {{"jpg", "jpeg"}, ".jpg[Q=96,optimize_coding]", FALSE, FALSE},
    {{"png"}, ".png", TRUE, TRUE},
    {{"tif", "tiff"}, ".tif[compression=deflate]", TRUE, TRUE},
    {{"webp"}, ".webp[lossless]", TRUE, FALSE},
};

/* By the number in EXIF, less one. */
static const RegradeOrientation orientations[] = {
    REGRADE_UPRIGHT,           REGRADE_FLIP_HORIZONTAL, REGRADE_TURN_180,
    REGRADE_FLIP_VERTICAL,     REGRADE_FLIP_DIAGONAL,   REGRADE_TURN_90,
    REGRADE_FLIP_ANTIDIAGONAL, REGRADE_TURN_270,
};

static const PhotoFormat *format_of(const char *path)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (has_extension(path, formats[i].extensions))
            return &formats[i];
    return NULL;
}

gboolean is_photo(const char *path)
{
    return format_of(path) != NULL;
}

static gboolean fail_in_vips(const char *what, GError **error)
{
    g_autofree char *cause = vips_error_buffer_copy();

    return FAIL("%s (%s)", what, g_strdelimit(g_strchomp(cause), "\n", ' '));
}

/* Copies the rows of an image into a picture or back. An image has one or three colours, and
 * perhaps alpha; a picture has the same, or else three and alpha. */
static void exchange(VipsImage *image, guint8 *pixels, const AVFrame *picture, gboolean to_picture)
{
    const gsize size = VIPS_IMAGE_SIZEOF_ELEMENT(image), line = VIPS_IMAGE_SIZEOF_LINE(image);
    const int colours = image->Bands < 3 ? 1 : 3;

    for (int y = 0; y < picture->height; y++) {
        guint8 *rgba = picture->data[0] + (gssize)y * picture->linesize[0];
        guint8 *own = pixels + (gsize)y * line;

        if (image->Bands == av_pix_fmt_desc_get(picture->format)->nb_components) {
            memcpy(to_picture ? rgba : own, to_picture ? own : rgba, line);
            continue;
        }
        for (int x = 0; x < picture->width; x++, own += (gsize)image->Bands * size) {
            for (int c = 0; c < 4; c++, rgba += size) {
                const int band = c == 3 ? colours : MIN(c, colours - 1);
                guint8 *sample = own + (gsize)band * size;
                if (to_picture && band == image->Bands)
                    memset(rgba, 0xff, size);
                else if (to_picture)
                    memcpy(rgba, sample, size);
                else if (band < image->Bands && (colours == 3 || c % 2)) /* grey comes from green */
                    memcpy(sample, rgba, size);
            }
        }
    }
}

/* libvips reads only the first frame of such a file, and does not say so. */
static gboolean is_animated_png(const guint8 *bytes, gsize size)
{
    if (size < 8 || memcmp(bytes, "\x89PNG", 4) != 0)
        return FALSE;
    for (gsize chunk = 8; chunk + 8 <= size; chunk += (gsize)AV_RB32(bytes + chunk) + 12)
        if (!memcmp(bytes + chunk + 4, "acTL", 4))
            return TRUE;
    return FALSE;
}

static gboolean is_supported(VipsImage *image, GError **error)
{
    const VipsInterpretation space = vips_image_get_interpretation(image);

    if (vips_image_get_n_pages(image) > 1)
        return FAIL("It has %d pages or frames, and only single photos are supported",
                    vips_image_get_n_pages(image));
    if (image->BandFmt != VIPS_FORMAT_UCHAR && image->BandFmt != VIPS_FORMAT_USHORT)
        return FAIL("Its samples are %s, as in HDR, and only 8 and 16 bits are supported",
                    vips_enum_nick(VIPS_TYPE_BAND_FORMAT, image->BandFmt));
    if (image->Bands > 4 ||
        (space != VIPS_INTERPRETATION_sRGB && space != VIPS_INTERPRETATION_RGB16 &&
         space != VIPS_INTERPRETATION_B_W && space != VIPS_INTERPRETATION_GREY16))
        return FAIL("It has %d channels of %s, and only RGB and grey are supported", image->Bands,
                    vips_enum_nick(VIPS_TYPE_INTERPRETATION, space));
    if (MAX(image->Xsize, image->Ysize) > REGRADE_MAX_SIDE ||
        av_image_check_size((guint)image->Xsize, (guint)image->Ysize, 0, NULL) < 0)
        return FAIL("It is too large, at %dx%d", image->Xsize, image->Ysize);
    return TRUE;
}

static gboolean decode(Photo *photo, GError **error)
{
    const char *damaged = "It is not a photo, or it is cut short or damaged";
    gsize size = 0;
    const void *bytes = g_bytes_get_data(photo->file, &size);

    if (is_animated_png(bytes, size))
        return FAIL("It is animated, and only single photos are supported");
    photo->image = vips_image_new_from_buffer(bytes, size, "", "access", VIPS_ACCESS_SEQUENTIAL,
                                              "fail_on", VIPS_FAIL_ON_ERROR, NULL);
    if (!photo->image)
        return fail_in_vips(damaged, error);
    if (!is_supported(photo->image, error))
        return FALSE;
    g_autofree guint8 *pixels = vips_image_write_to_memory(photo->image, NULL);
    if (!pixels)
        return fail_in_vips(damaged, error);

    photo->orientation = orientations[vips_image_get_orientation(photo->image) - 1];
    photo->picture = picture_new(photo->image->BandFmt == VIPS_FORMAT_USHORT ? AV_PIX_FMT_RGBA64
                                 : photo->image->Bands == 3                  ? AV_PIX_FMT_RGB24
                                                                             : AV_PIX_FMT_RGBA,
                                 photo->image->Xsize, photo->image->Ysize);
    exchange(photo->image, pixels, photo->picture, TRUE);
    return TRUE;
}

static void *start_libraries(G_GNUC_UNUSED void *unused)
{
    if (VIPS_INIT(g_get_prgname()))
        vips_error_exit(NULL);
    /* The cache would outlive the bytes that its images are made from. */
    vips_cache_set_max(0);
    /* libvips only decodes and encodes here, and neither runs in parallel. */
    vips_concurrency_set(1);
    gexiv2_initialize();
    gexiv2_log_set_level(GEXIV2_LOG_LEVEL_MUTE);
    return NULL;
}

Photo *photo_load(const char *path, GError **error)
{
    g_autoptr(Photo) photo = g_new0(Photo, 1);
    char *bytes = NULL;
    gsize size = 0;
    static GOnce started = G_ONCE_INIT;

    g_once(&started, start_libraries, NULL);
    /* Given a name, libvips would take brackets in it for options. */
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    photo->file = g_bytes_new_take(bytes, size);
    return decode(photo, error) ? g_steal_pointer(&photo) : NULL;
}

void photo_free(Photo *photo)
{
    av_frame_free(&photo->picture);
    g_clear_object(&photo->image);
    g_bytes_unref(photo->file);
    g_free(photo);
}

/* libvips neither reads nor writes the EXIF of a TIFF, and it keeps a preview of the old pixels. */
static gboolean copy_exif(const Photo *photo, const Output *output, GError **error)
{
    static GMutex one_at_a_time; /* Exiv2's XMP parser is not thread-safe */
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&one_at_a_time);
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(photo->file, &size);
    g_autoptr(GObject) owner = G_OBJECT(gexiv2_metadata_new());
    GExiv2Metadata *metadata = GEXIV2_METADATA(owner);

    if (!gexiv2_metadata_open_buf(metadata, bytes, (glong)size, NULL) ||
        !gexiv2_metadata_has_exif(metadata))
        return TRUE;
    gexiv2_metadata_try_erase_exif_thumbnail(metadata, NULL);
    if (gexiv2_metadata_save_file(metadata, output->draft, error))
        return TRUE;
    g_prefix_error(error, "Cannot keep the EXIF: ");
    return FALSE;
}

static gboolean holds(const PhotoFormat *format, VipsImage *image, const char *path, GError **error)
{
    if (!format)
        return FAIL("\"%s\" needs one of the extensions of a photo: .jpg, .png, .tif or .webp",
                    path);
    if (image->Bands % 2 == 0 && !format->has_alpha)
        return FAIL("A .%s file cannot keep its alpha; use .png", format->extensions[0]);
    return image->BandFmt == VIPS_FORMAT_UCHAR || format->has_16_bits ||
           FAIL("A .%s file cannot keep its 16 bits; use .png", format->extensions[0]);
}

gboolean photo_save(const Photo *photo, const AVFrame *pixels, const Output *output, GError **error)
{
    const PhotoFormat *format = format_of(output->path);
    g_autofree void *bytes = NULL;
    gsize size = 0;

    if (!holds(format, photo->image, output->path, error))
        return FALSE;
    /* An empty image that takes the photo's header, and with it the metadata. */
    g_autoptr(GObject) owner = G_OBJECT(vips_image_new_memory());
    VipsImage *image = VIPS_IMAGE(owner);
    if (vips_image_pipelinev(image, VIPS_DEMAND_STYLE_ANY, photo->image, NULL) ||
        vips_image_write_prepare(image))
        return fail_in_vips("Cannot hold the result", error);
    exchange(image, image->data, pixels, FALSE);
    vips_image_remove(image, "jpeg-thumbnail-data");
    if (vips_image_write_to_buffer(image, format->saver, &bytes, &size, NULL))
        return fail_in_vips("Cannot encode the result", error);
    return output_write(output, bytes, size, error) && copy_exif(photo, output, error);
}
