#include "harness.h"

const char *const all_formats[] = {"NV12",      "NV21",      "I420",  "YV12",      "Y42B",
                                   "Y444",      "YUY2",      "UYVY",  "P010_10LE", "I420_10LE",
                                   "I422_10LE", "Y444_10LE", "GRAY8", "RGB",       "BGR",
                                   "RGBA64_LE", "RGBA",      "BGRA",  "ARGB",      "ABGR",
                                   "RGBx",      "BGRx",      "xRGB",  "xBGR",      NULL};

void harness_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    gst_init(NULL, NULL);
}

int harness_run(void)
{
    const int status = g_test_run();

    gst_deinit(); /* where the leak tracer, if it is on, gives its fatal warning */
    return status;
}

void add_for_both(const char *path, GTestDataFunc test)
{
    g_autofree char *enhance = g_strconcat(path, "/lpfenhance", NULL);
    g_autofree char *unfilter = g_strconcat(path, "/cairunfilter", NULL);

    g_test_add_data_func(enhance, "lpfenhance name=filter", test);
    g_test_add_data_func(unfilter, "cairunfilter name=filter look=sutro", test);
}

GstVideoInfo video_info(const char *format, int width, int height, const char *extra)
{
    g_autofree char *text =
        g_strdup_printf("video/x-raw, format=%s, width=%d, height=%d, framerate=30/1%s%s", format,
                        width, height, extra ? ", " : "", extra ? extra : "");
    g_autoptr(GstCaps) caps = gst_caps_from_string(text);
    GstVideoInfo info;

    g_assert_true(gst_video_info_from_caps(&info, caps));
    return info;
}

GstHarness *harness_new(const char *description, const GstVideoInfo *info)
{
    g_autoptr(GError) error = NULL;
    GstElement *bin = gst_parse_bin_from_description(description, TRUE, &error);

    g_assert_no_error(error);
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(bin);
    g_autoptr(GstBus) bus = gst_bus_new();
    gst_element_set_bus(pipeline, bus);
    GstHarness *harness = gst_harness_new_with_element(pipeline, "sink", "src");
    if (info)
        harness_set_info(harness, info);
    return harness;
}

void harness_set_info(GstHarness *harness, const GstVideoInfo *info)
{
    gst_harness_set_src_caps(harness, gst_video_info_to_caps(info));
}

GstElement *harness_filter(GstHarness *harness)
{
    GstElement *filter = gst_bin_get_by_name(GST_BIN(harness->element), "filter");

    gst_object_unref(filter);
    return filter;
}

char *harness_pop_text(GstHarness *harness, GstMessageType type)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(harness->element);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, type);
    g_autoptr(GError) error = NULL;

    if (!message)
        return NULL;
    (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(message,
                                                                                      &error, NULL);
    return g_strdup(error->message);
}

static void convert(GstBuffer *to, const GstVideoInfo *to_info, GstBuffer *from,
                    const GstVideoInfo *from_info)
{
    GstVideoConverter *converter = gst_video_converter_new(
        from_info, to_info,
        gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                          GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, NULL));
    GstVideoFrame in, out;

    g_assert_true(gst_video_frame_map(&in, from_info, from, GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&out, to_info, to, GST_MAP_WRITE));
    gst_video_converter_frame(converter, &in, &out);
    gst_video_frame_unmap(&in);
    gst_video_frame_unmap(&out);
    gst_video_converter_free(converter);
}

static GstBuffer *wrap(const Picture *picture, const GstVideoInfo *like, GstVideoInfo *info)
{
    gst_video_info_set_interlaced_format(info, GST_VIDEO_FORMAT_RGBA, like->interlace_mode,
                                         (guint)picture->width, (guint)picture->height);
    info->fps_n = like->fps_n;
    info->fps_d = like->fps_d;
    return gst_buffer_new_wrapped_full(0, picture->rgba, info->size, 0, info->size, NULL, NULL);
}

GstBuffer *buffer_from_picture(const Picture *picture, const GstVideoInfo *info)
{
    GstVideoInfo rgba;
    g_autoptr(GstBuffer) from = wrap(picture, info, &rgba);
    GstBuffer *buffer = gst_buffer_new_wrapped(g_malloc0(info->size), info->size);

    convert(buffer, info, from, &rgba);
    return buffer;
}

Picture *picture_from_buffer(GstBuffer *buffer, const GstVideoInfo *info)
{
    Picture *picture = picture_new(info->width, info->height);
    GstVideoInfo rgba;
    g_autoptr(GstBuffer) to = wrap(picture, info, &rgba);

    convert(to, &rgba, buffer, info);
    return picture;
}

GstBuffer *dim_buffer(const GstVideoInfo *info, guint32 seed)
{
    g_autoptr(Picture) small = scene_new(MIN(info->width, 160), MIN(info->height, 120), seed, 0.3);
    g_autoptr(Picture) picture = picture_new(info->width, info->height);

    for (int y = 0; y < info->height; y++)
        for (int x = 0; x < info->width; x++)
            memcpy(picture->rgba[y * info->width + x],
                   small->rgba[y * small->height / info->height * small->width +
                               x * small->width / info->width],
                   4);
    return buffer_from_picture(picture, info);
}

GstBuffer *process(GstHarness *harness, GstBuffer *buffer, int index)
{
    GstBuffer *copy = gst_buffer_copy_deep(buffer);

    GST_BUFFER_PTS(copy) = index * GST_SECOND / 30;
    GST_BUFFER_DURATION(copy) = GST_SECOND / 30;
    if (gst_harness_push(harness, copy) != GST_FLOW_OK)
        g_error("The frame was refused: %s", harness_pop_text(harness, GST_MESSAGE_ERROR));
    return gst_harness_pull(harness);
}

GstBuffer *process_once(const char *description, const GstVideoInfo *info, GstBuffer *buffer)
{
    g_autoptr(GstHarness) harness = harness_new(description, info);
    return process(harness, buffer, 0);
}

static int sample(const GstVideoFrame *frame, guint c, int x, int y)
{
    const GstVideoFormatInfo *format = frame->info.finfo;
    const gboolean wide = format->depth[c] > 8;
    /* GStreamer 1.22 gives the offset of P010's V as 1, not 2. */
    const guint8 *at = (guint8 *)frame->data[format->plane[c]] +
                       (wide ? GST_ROUND_UP_2(format->poffset[c]) : format->poffset[c]) +
                       (gssize)y * GST_VIDEO_FRAME_COMP_STRIDE(frame, c) +
                       (gssize)x * format->pixel_stride[c];

    return wide ? GST_READ_UINT16_LE(at) >> format->shift[c] : *at;
}

int buffer_distance(GstBuffer *a, GstBuffer *b, const GstVideoInfo *info)
{
    GstVideoFrame first, second;
    int largest = 0;

    g_assert_true(gst_video_frame_map(&first, info, a, GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&second, info, b, GST_MAP_READ));
    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(info); c++)
        for (int y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(info, c); y++)
            for (int x = 0; x < GST_VIDEO_INFO_COMP_WIDTH(info, c); x++)
                largest = MAX(largest, abs(sample(&first, c, x, y) - sample(&second, c, x, y)));
    gst_video_frame_unmap(&first);
    gst_video_frame_unmap(&second);
    return largest;
}

void harness_flush(GstHarness *harness)
{
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_start()));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
}
