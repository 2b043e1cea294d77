#include "video.h"

#define SAME(name) {GST_VIDEO_FORMAT_##name, REGRADE_FORMAT_##name}

/* In order of preference. */
static const struct {
    GstVideoFormat gst;
    RegradeFormat engine;
} formats[] = {
    SAME(NV12),
    SAME(I420),
    SAME(NV21),
    SAME(YV12),
    SAME(Y42B),
    SAME(Y444),
    SAME(YUY2),
    SAME(UYVY),
    SAME(P010_10LE),
    SAME(I420_10LE),
    SAME(I422_10LE),
    SAME(Y444_10LE),
    SAME(RGBA),
    SAME(BGRA),
    SAME(ARGB),
    SAME(ABGR),
    {GST_VIDEO_FORMAT_RGBx, REGRADE_FORMAT_RGBA},
    {GST_VIDEO_FORMAT_BGRx, REGRADE_FORMAT_BGRA},
    {GST_VIDEO_FORMAT_xRGB, REGRADE_FORMAT_ARGB},
    {GST_VIDEO_FORMAT_xBGR, REGRADE_FORMAT_ABGR},
    SAME(RGB),
    SAME(BGR),
    SAME(RGBA64_LE),
    SAME(GRAY8),
};

GstCaps *gst_regrade_caps_new(void)
{
    GstVideoFormat list[G_N_ELEMENTS(formats)];

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        list[i] = formats[i].gst;
    GstCaps *caps = gst_video_make_raw_caps(list, G_N_ELEMENTS(list));
    gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, REGRADE_MAX_SIDE, "height",
                        GST_TYPE_INT_RANGE, 1, REGRADE_MAX_SIDE, NULL);
    gst_caps_append_structure_full(caps, gst_structure_copy(gst_caps_get_structure(caps, 0)),
                                   gst_caps_features_new(GST_REGRADE_CUDA_FEATURE, NULL));
    return caps;
}

gboolean gst_regrade_is_hdr(const GstVideoInfo *info)
{
    return info->colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
           info->colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

static RegradeMatrix matrix_of(const GstVideoInfo *info)
{
    switch (info->colorimetry.matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT709:
        return REGRADE_MATRIX_BT709;
    case GST_VIDEO_COLOR_MATRIX_BT601:
        return REGRADE_MATRIX_BT601;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
        return REGRADE_MATRIX_BT2020;
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
        return REGRADE_MATRIX_SMPTE240M;
    case GST_VIDEO_COLOR_MATRIX_FCC:
        return REGRADE_MATRIX_FCC;
    default: /* as GStreamer guesses for caps with no colorimetry */
        return info->height > 576 ? REGRADE_MATRIX_BT709 : REGRADE_MATRIX_BT601;
    }
}

RegradeFrame gst_regrade_describe(const GstVideoInfo *info)
{
    const GstVideoColorRange range = info->colorimetry.range;
    const gboolean limited =
        range == GST_VIDEO_COLOR_RANGE_16_235 ||
        (range == GST_VIDEO_COLOR_RANGE_UNKNOWN && GST_VIDEO_INFO_IS_YUV(info));
    RegradeFrame frame = {
        .width = info->width,
        .height = info->height,
        .matrix = matrix_of(info),
        .range = limited ? REGRADE_RANGE_LIMITED : REGRADE_RANGE_FULL,
    };

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].gst == GST_VIDEO_INFO_FORMAT(info))
            frame.format = formats[i].engine;
    return frame;
}

/* Two fields of 4:2:0 may need one more chroma row than a frame does. GStreamer's own layout has
 * it; that of a decoder or of CUDA memory may not. */
static gboolean has_room_for_fields(const GstVideoFrame *mapped)
{
    const GstVideoInfo *info = &mapped->info;
    const gsize rows = GST_ROUND_UP_2(GST_VIDEO_INFO_COMP_HEIGHT(info, 1));

    for (guint plane = 1; info->height % 4 == 2 && plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
        gsize end = gst_buffer_get_size(mapped->buffer);
        for (guint other = 0; other < GST_VIDEO_INFO_N_PLANES(info); other++)
            if (info->offset[other] > info->offset[plane])
                end = MIN(end, info->offset[other]);
        if (info->offset[plane] + rows * (gsize)info->stride[plane] > end)
            return FALSE;
    }
    return TRUE;
}

RegradeFrame gst_regrade_locate(const RegradeFrame *description, const GstVideoFrame *mapped)
{
    const GstVideoFormatInfo *format = mapped->info.finfo;
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(mapped->buffer);
    const guint width = (guint)mapped->info.width, height = (guint)mapped->info.height;
    RegradeFrame frame = *description;
    guint left = 0, top = 0;

    frame.interlaced = GST_VIDEO_FRAME_IS_INTERLACED(mapped) && has_room_for_fields(mapped);
    frame.width = MIN(frame.width, (int)width);
    frame.height = MIN(frame.height, (int)height);
    if (crop && crop->x < width && crop->y < height && crop->width && crop->height) {
        /* The window starts on a chroma sample, and in the top field. */
        left = crop->x & ~0U << format->w_sub[1];
        top = crop->y & ~0U << (format->h_sub[1] + (guint)frame.interlaced);
        frame.width = (int)(MIN(crop->width, width - crop->x) + crop->x - left);
        frame.height = (int)(MIN(crop->height, height - crop->y) + crop->y - top);
    }
    for (guint c = 0; c < MIN(format->n_components, 3); c++) {
        const guint plane = format->plane[c];
        frame.stride[plane] = mapped->info.stride[plane];
        frame.data[plane] = (guint8 *)mapped->data[plane] +
                            (top >> format->h_sub[c]) * frame.stride[plane] +
                            (gssize)(left >> format->w_sub[c]) * format->pixel_stride[c];
    }
    return frame;
}

gboolean gst_regrade_is_cropped(GstBuffer *buffer, const GstVideoInfo *info)
{
    const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);

    return gst_buffer_get_video_crop_meta(buffer) ||
           (meta && (meta->width != (guint)info->width || meta->height != (guint)info->height));
}
