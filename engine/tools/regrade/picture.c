#include "picture.h"

#include "error.h"

#if LIBAVUTIL_VERSION_MAJOR >= 59
#define IS_INTERLACED(picture) ((picture)->flags & AV_FRAME_FLAG_INTERLACED)
#else
#define IS_INTERLACED(picture) ((picture)->interlaced_frame)
#endif

enum { SD_HEIGHT = 576 }; /* players take taller untagged video for BT.709 */

static const struct {
    enum AVPixelFormat libav;
    RegradeFormat regrade;
} working_formats[] = {
    {AV_PIX_FMT_YUV420P, REGRADE_FORMAT_I420},
    {AV_PIX_FMT_YUV422P, REGRADE_FORMAT_Y42B},
    {AV_PIX_FMT_YUV444P, REGRADE_FORMAT_Y444},
    {AV_PIX_FMT_NV12, REGRADE_FORMAT_NV12},
    {AV_PIX_FMT_YUV420P10LE, REGRADE_FORMAT_I420_10LE},
    {AV_PIX_FMT_YUV422P10LE, REGRADE_FORMAT_I422_10LE},
    {AV_PIX_FMT_YUV444P10LE, REGRADE_FORMAT_Y444_10LE},
    {AV_PIX_FMT_GRAY8, REGRADE_FORMAT_GRAY8},
    {AV_PIX_FMT_RGB24, REGRADE_FORMAT_RGB},
    {AV_PIX_FMT_RGBA, REGRADE_FORMAT_RGBA},
    {AV_PIX_FMT_RGBA64LE, REGRADE_FORMAT_RGBA64_LE},
    /* libregrade never sees the alpha of these. */
    {AV_PIX_FMT_YUVA420P, REGRADE_FORMAT_I420},
    {AV_PIX_FMT_YUVA444P, REGRADE_FORMAT_Y444},
};

AVFrame *picture_new(enum AVPixelFormat format, int width, int height)
{
    AVFrame *picture = av_frame_alloc();

    picture->format = format;
    picture->width = width;
    picture->height = height;
    if (av_frame_get_buffer(picture, 0) < 0)
        g_error("There is no memory for a picture of %dx%d", width, height);
    return picture;
}

enum AVPixelFormat picture_working_format(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const gboolean alpha = (about->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
    enum AVPixelFormat best = AV_PIX_FMT_NONE;

    if (about->comp[0].depth > 10)
        return AV_PIX_FMT_RGBA64LE;
    for (gsize i = 0; i < G_N_ELEMENTS(working_formats); i++)
        best = av_find_best_pix_fmt_of_2(best, working_formats[i].libav, format, alpha, NULL);
    return best;
}

gboolean picture_is_rgb(enum AVPixelFormat format)
{
    return (av_pix_fmt_desc_get(format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

enum AVColorSpace picture_matrix(const AVFrame *picture)
{
    if (picture->colorspace != AVCOL_SPC_UNSPECIFIED && picture->colorspace != AVCOL_SPC_RGB)
        return picture->colorspace;
    return picture->height > SD_HEIGHT ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

AVFrame *picture_convert(const AVFrame *picture, enum AVPixelFormat format, int width, int height,
                         struct SwsContext **cache, GError **error)
{
    if (picture->format == format && picture->width == width && picture->height == height)
        return av_frame_clone(picture);

    *cache = sws_getCachedContext(
        *cache, picture->width, picture->height, picture->format, width, height, format,
        SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP, NULL, NULL, NULL);
    if (!*cache)
        return FAIL_NULL("Cannot convert %s to %s", av_get_pix_fmt_name(picture->format),
                         av_get_pix_fmt_name(format));
    /* The tags are kept, so that converting to RGB and back uses the original matrix and range. */
    AVFrame *converted = picture_new(format, width, height);
    const int *coefficients = sws_getCoefficients((int)picture_matrix(picture));
    const gboolean full = picture->color_range == AVCOL_RANGE_JPEG;
    av_frame_copy_props(converted, picture);
    sws_setColorspaceDetails(*cache, coefficients, full || picture_is_rgb(picture->format),
                             coefficients, full || picture_is_rgb(format), 0, 1 << 16, 1 << 16);
    sws_scale(*cache, (const uint8_t *const *)picture->data, picture->linesize, 0, picture->height,
              converted->data, converted->linesize);
    return converted;
}

AVFrame *picture_to_rgba64(const AVFrame *picture, int width, int height, GError **error)
{
    struct SwsContext *scaler = NULL;
    AVFrame *converted =
        picture_convert(picture, AV_PIX_FMT_RGBA64LE, width, height, &scaler, error);

    sws_freeContext(scaler);
    return converted;
}

/* For RGB and grey, the matrix only says how much each colour counts towards luma. */
static RegradeMatrix matrix_of(const AVFrame *picture)
{
    if (picture->format == AV_PIX_FMT_GRAY8)
        return REGRADE_MATRIX_BT601;
    switch (picture_is_rgb(picture->format) ? AVCOL_SPC_RGB : picture->colorspace) {
    case AVCOL_SPC_BT709:
        return REGRADE_MATRIX_BT709;
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
        return REGRADE_MATRIX_BT601;
    case AVCOL_SPC_BT2020_NCL:
        return REGRADE_MATRIX_BT2020;
    case AVCOL_SPC_SMPTE240M:
        return REGRADE_MATRIX_SMPTE240M;
    case AVCOL_SPC_FCC:
        return REGRADE_MATRIX_FCC;
    default:
        return picture->height > SD_HEIGHT ? REGRADE_MATRIX_BT709 : REGRADE_MATRIX_BT601;
    }
}

RegradeFrame picture_describe(const AVFrame *picture, RegradeOrientation orientation)
{
    /* Untagged, YUV is of limited range and grey of full range. */
    const gboolean limited =
        picture->format == AV_PIX_FMT_GRAY8
            ? picture->color_range == AVCOL_RANGE_MPEG
            : picture->color_range != AVCOL_RANGE_JPEG && !picture_is_rgb(picture->format);
    RegradeFrame frame = {
        .width = picture->width,
        .height = picture->height,
        .data = {picture->data[0], picture->data[1], picture->data[2]},
        .stride = {picture->linesize[0], picture->linesize[1], picture->linesize[2]},
        .matrix = matrix_of(picture),
        .range = limited ? REGRADE_RANGE_LIMITED : REGRADE_RANGE_FULL,
        .orientation = orientation,
        /* Two fields of odd height need one more row of 4:2:0 chroma than FFmpeg allocates, so
         * such a frame is graded as a progressive one. */
        .interlaced = IS_INTERLACED(picture) && picture->height % 4 != 2,
    };

    for (gsize i = 0; i < G_N_ELEMENTS(working_formats); i++)
        if (working_formats[i].libav == picture->format)
            frame.format = working_formats[i].regrade;
    return frame;
}
