#include "picture.h"

#include "error.h"

#if LIBAVUTIL_VERSION_MAJOR >= 59
#define IS_INTERLACED(picture) ((picture)->flags & AV_FRAME_FLAG_INTERLACED)
#else
#define IS_INTERLACED(picture) ((picture)->interlaced_frame)
#endif

enum { ALPHA_PLANE = 3 };

static const struct {
    enum AVPixelFormat libav;
    GstVideoFormat gst;
} working_formats[] = {
    {AV_PIX_FMT_YUV420P, GST_VIDEO_FORMAT_I420},
    {AV_PIX_FMT_YUV422P, GST_VIDEO_FORMAT_Y42B},
    {AV_PIX_FMT_YUV444P, GST_VIDEO_FORMAT_Y444},
    {AV_PIX_FMT_NV12, GST_VIDEO_FORMAT_NV12},
    {AV_PIX_FMT_YUV420P10LE, GST_VIDEO_FORMAT_I420_10LE},
    {AV_PIX_FMT_YUV422P10LE, GST_VIDEO_FORMAT_I422_10LE},
    {AV_PIX_FMT_YUV444P10LE, GST_VIDEO_FORMAT_Y444_10LE},
    {AV_PIX_FMT_GRAY8, GST_VIDEO_FORMAT_GRAY8},
    {AV_PIX_FMT_RGB24, GST_VIDEO_FORMAT_RGB},
    {AV_PIX_FMT_RGBA, GST_VIDEO_FORMAT_RGBA},
    {AV_PIX_FMT_RGBA64LE, GST_VIDEO_FORMAT_RGBA64_LE},
    /* The elements never see the alpha of these. */
    {AV_PIX_FMT_YUVA420P, GST_VIDEO_FORMAT_I420},
    {AV_PIX_FMT_YUVA444P, GST_VIDEO_FORMAT_Y444},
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

enum AVPixelFormat picture_plain_format(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_YUVJ420P   ? AV_PIX_FMT_YUV420P
           : format == AV_PIX_FMT_YUVJ422P ? AV_PIX_FMT_YUV422P
           : format == AV_PIX_FMT_YUVJ444P ? AV_PIX_FMT_YUV444P
                                           : format;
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
    return picture->height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

AVFrame *picture_convert(const AVFrame *picture, enum AVPixelFormat format, int width, int height,
                         struct SwsContext **cache, GError **error)
{
    if (picture->format == format && picture->width == width && picture->height == height)
        return av_frame_clone(picture);

    *cache = sws_getCachedContext(
        *cache, picture->width, picture->height, picture->format, width, height, format,
        SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP, NULL, NULL, NULL);
    if (!*cache) {
        (void)FAIL("Cannot convert %s to %s", av_get_pix_fmt_name(picture->format),
                   av_get_pix_fmt_name(format));
        return NULL;
    }
    /* The tags stay, so that a picture that visits RGB comes back with its own matrix and range. */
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

GstVideoInfo picture_info(const AVFrame *picture)
{
    const GstVideoColorMatrix matrix = gst_video_color_matrix_from_iso(picture->colorspace);
    GstVideoInfo info = {0};

    for (gsize i = 0; i < G_N_ELEMENTS(working_formats); i++)
        if (working_formats[i].libav == picture->format)
            gst_video_info_set_interlaced_format(&info, working_formats[i].gst,
                                                 IS_INTERLACED(picture)
                                                     ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED
                                                     : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
                                                 (guint)picture->width, (guint)picture->height);
    if (GST_VIDEO_INFO_IS_YUV(&info)) {
        info.colorimetry.range = picture->color_range == AVCOL_RANGE_JPEG
                                     ? GST_VIDEO_COLOR_RANGE_0_255
                                     : GST_VIDEO_COLOR_RANGE_16_235;
        if (matrix > GST_VIDEO_COLOR_MATRIX_RGB)
            info.colorimetry.matrix = matrix;
    } else if (GST_VIDEO_INFO_IS_GRAY(&info) && picture->color_range == AVCOL_RANGE_MPEG) {
        info.colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
    }
    return info;
}

GstBuffer *picture_to_buffer(const AVFrame *picture, const GstVideoInfo *info)
{
    GstBuffer *buffer = gst_buffer_new();
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
    int strides[GST_VIDEO_MAX_PLANES] = {0};

    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
        const gsize size =
            (gsize)picture->linesize[plane] * (gsize)GST_VIDEO_INFO_COMP_HEIGHT(info, plane);
        offsets[plane] = gst_buffer_get_size(buffer);
        strides[plane] = picture->linesize[plane];
        /* Read-only, as the decoder may still predict from it. */
        gst_buffer_append_memory(
            buffer,
            gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, picture->data[plane], size, 0, size,
                                   av_frame_clone(picture), (GDestroyNotify)libav_free_AVFrame));
    }
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(info),
                                   (guint)info->width, (guint)info->height,
                                   GST_VIDEO_INFO_N_PLANES(info), offsets, strides);
    return buffer;
}

static void unmap(void *mapped, G_GNUC_UNUSED uint8_t *data)
{
    gst_video_frame_unmap(mapped);
    g_free(mapped);
}

AVFrame *picture_from_buffer(GstBuffer *buffer, const GstVideoInfo *info, const AVFrame *like)
{
    GstVideoFrame *mapped = g_new(GstVideoFrame, 1);
    AVFrame *picture = av_frame_alloc();

    if (!gst_video_frame_map(mapped, info, buffer, GST_MAP_READ))
        g_error("Cannot map a frame in system memory");
    av_frame_copy_props(picture, like);
    picture->format = like->format;
    picture->width = like->width;
    picture->height = like->height;
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
        picture->data[plane] = mapped->data[plane];
        picture->linesize[plane] = mapped->info.stride[plane];
    }
    picture->buf[0] = av_buffer_create(mapped->map[0].data, mapped->map[0].size, unmap, mapped,
                                       AV_BUFFER_FLAG_READONLY);
    if (av_pix_fmt_count_planes(like->format) > ALPHA_PLANE) {
        picture->data[ALPHA_PLANE] = like->data[ALPHA_PLANE];
        picture->linesize[ALPHA_PLANE] = like->linesize[ALPHA_PLANE];
        picture->buf[1] = av_buffer_ref(av_frame_get_plane_buffer((AVFrame *)like, ALPHA_PLANE));
    }
    return picture;
}
