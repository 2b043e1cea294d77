#include "harness.h"

#include <math.h>

const char *const all_formats[] = {"NV12",      "NV21",      "I420",  "YV12",      "Y42B",
                                   "Y444",      "YUY2",      "UYVY",  "P010_10LE", "I420_10LE",
                                   "I422_10LE", "Y444_10LE", "GRAY8", "RGB",       "BGR",
                                   "RGBA64_LE", "RGBA",      "BGRA",  "ARGB",      "ABGR",
                                   "RGBx",      "BGRx",      "xRGB",  "xBGR",      NULL};

const char *const all_colorimetries[COLORIMETRIES] = {
    "colorimetry=2:3:0:0", "colorimetry=1:4:0:0", "colorimetry=2:6:0:0", "colorimetry=1:5:0:0",
    "colorimetry=2:2:0:0", "colorimetry=1:3:0:0", "colorimetry=2:4:0:0", "colorimetry=1:6:0:0",
    "colorimetry=2:5:0:0", "colorimetry=1:2:0:0"};

void harness_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    gst_init(NULL, NULL);
    if (g_getenv("REGRADE_PLUGIN"))
        gst_object_unref(gst_plugin_load_file(g_getenv("REGRADE_PLUGIN"), NULL));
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

char *without_denoising(const char *element)
{
    return g_strconcat(element, g_str_has_prefix(element, "lpfenhance") ? " denoise=0" : "", NULL);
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

void harness_free(GstHarness *harness)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(harness->element);

    gst_bus_set_flushing(bus, TRUE); /* its messages hold the elements that hold it */
    gst_harness_teardown(harness);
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

/* Between R'G'B' in [0, 1] and the code values of a format. GStreamer's converter is too coarse. */
typedef struct {
    gboolean rgb, wide; /* `wide` if its unpacked samples have 16 bits */
    double kr, kg, kb, unit;
    int offset[GST_VIDEO_MAX_COMPONENTS], scale[GST_VIDEO_MAX_COMPONENTS];
    GstVideoPackFlags flags;
} Coding;

static Coding coding_of(const GstVideoInfo *info)
{
    const GstVideoFormatInfo *format = GST_VIDEO_INFO_IS_GRAY(info)
                                           ? gst_video_format_get_info(GST_VIDEO_FORMAT_AYUV)
                                           : info->finfo;
    Coding coding = {GST_VIDEO_INFO_IS_RGB(info),
                     format->depth[0] > 8,
                     0.299,
                     0,
                     0.114,
                     1,
                     .flags =
                         GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE |
                         (GST_VIDEO_INFO_IS_INTERLACED(info) ? GST_VIDEO_PACK_FLAG_INTERLACED : 0)};

    if (GST_VIDEO_INFO_IS_YUV(info))
        gst_video_color_matrix_get_Kr_Kb(info->colorimetry.matrix, &coding.kr, &coding.kb);
    coding.kg = 1 - coding.kr - coding.kb;
    coding.unit = coding.wide ? 1 << (16 - format->depth[0]) : 1;
    gst_video_color_range_offsets(info->colorimetry.range, format, coding.offset, coding.scale);
    return coding;
}

GstBuffer *buffer_from_picture(const Picture *picture, const GstVideoInfo *info)
{
    GstBuffer *buffer = gst_buffer_new_wrapped(g_malloc0(info->size), info->size);
    g_autofree guint16 *line = g_new0(guint16, 4 * (info->width + 1));
    const Coding coding = coding_of(info);
    GstVideoFrame frame;

    g_assert_true(gst_video_frame_map(&frame, info, buffer, GST_MAP_WRITE));
    for (int y = 0; y < info->height; y++) {
        for (int x = 0; x < info->width; x++) {
            const guint8 *in = picture->rgba[y * info->width + x];
            const double luma = coding.kr * in[0] + coding.kg * in[1] + coding.kb * in[2];
            const double yuv[3] = {luma, (in[2] - luma) / (2 - 2 * coding.kb),
                                   (in[0] - luma) / (2 - 2 * coding.kr)};
            for (int c = -1; c < 3; c++) {
                const double code =
                    c < 0 ? in[3] * 257
                          : coding.unit * rint(coding.offset[c] + (coding.rgb ? in[c] : yuv[c]) /
                                                                      255 * coding.scale[c]);
                if (coding.wide)
                    line[4 * x + c + 1] = (guint16)code;
                else
                    ((guint8 *)line)[4 * x + c + 1] = (guint8)(int)code;
            }
        }
        info->finfo->pack_func(info->finfo, coding.flags, line, 0, frame.data, frame.info.stride,
                               info->chroma_site, y, info->width);
    }
    gst_video_frame_unmap(&frame);
    return buffer;
}

Picture *picture_from_buffer(GstBuffer *buffer, const GstVideoInfo *info)
{
    Picture *picture = picture_new(info->width, info->height);
    g_autofree guint16 *line = g_new0(guint16, 4 * (info->width + 1));
    const Coding coding = coding_of(info);
    GstVideoFrame frame;

    g_assert_true(gst_video_frame_map(&frame, info, buffer, GST_MAP_READ));
    for (int y = 0; y < info->height; y++) {
        info->finfo->unpack_func(info->finfo, coding.flags, line, frame.data, frame.info.stride, 0,
                                 y, info->width);
        for (int x = 0; x < info->width; x++) {
            guint8 *out = picture->rgba[y * info->width + x];
            double v[3];
            for (int c = 0; c < 3; c++)
                v[c] = ((coding.wide ? line[4 * x + c + 1] : ((guint8 *)line)[4 * x + c + 1]) /
                            coding.unit -
                        coding.offset[c]) /
                       coding.scale[c];
            const double red = v[0] + v[2] * (2 - 2 * coding.kr),
                         blue = v[0] + v[1] * (2 - 2 * coding.kb);
            const double rgb[3] = {red, (v[0] - coding.kr * red - coding.kb * blue) / coding.kg,
                                   blue};
            for (int c = 0; c < 3; c++)
                out[c] = (guint8)(CLAMP(coding.rgb ? v[c] : rgb[c], 0, 1) * 255 + 0.5);
            out[3] = coding.wide ? (guint8)(line[4 * x] >> 8) : ((guint8 *)line)[4 * x];
        }
    }
    gst_video_frame_unmap(&frame);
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

GstBuffer *eventful_buffer(const GstVideoInfo *info, int index)
{
    g_autoptr(Picture) scene =
        scene_new(info->width, info->height, index < 2 ? 1 : 2, index < 2 ? 0.3 : 0.5);
    g_autoptr(Picture) boxed = picture_boxed(scene, index < 2 ? WHOLE : (Box){0, 0.125, 1, 0.875});
    g_autoptr(Picture) faded = picture_scaled(boxed, CLAMP(2 - index / 10.0, 0.5, 1));

    return buffer_from_picture(faded, info);
}

GstBuffer *pooled_copy(GstHarness *harness, const GstVideoInfo *info, GstBuffer *buffer)
{
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    g_autoptr(GstBufferPool) pool = NULL;
    GstBuffer *copy = NULL;
    GstMapInfo map;

    g_assert_true(gst_pad_peer_query(harness->srcpad, query));
    g_assert_cmpuint(gst_query_get_n_allocation_pools(query), ==, 1);
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
    g_assert_true(gst_buffer_pool_set_active(pool, TRUE));
    g_assert_cmpint(gst_buffer_pool_acquire_buffer(pool, &copy, NULL), ==, GST_FLOW_OK);
    g_assert_true(gst_buffer_pool_set_active(pool, FALSE));

    g_assert_true(gst_buffer_map(copy, &map, GST_MAP_WRITE));
    g_assert_cmpuint(gst_buffer_extract(buffer, 0, map.data, map.size), ==, info->size);
    gst_buffer_unmap(copy, &map);
    return copy;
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

int one_level(const GstVideoInfo *info)
{
    return GST_VIDEO_INFO_COMP_DEPTH(info, 0) > 10 ? 16 : 1;
}

void harness_flush(GstHarness *harness)
{
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_start()));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_segment(&segment)));
}

void skip_for_want_of_gpu(const char *reason)
{
    if (g_getenv("REGRADE_NEEDS_GPU"))
        g_test_fail_printf("%s", reason);
    else
        g_test_skip(reason);
}

gboolean has_cudaupload_or_skip(void)
{
    g_autoptr(GstElementFactory) factory = gst_element_factory_find("cudaupload");

    if (!factory)
        skip_for_want_of_gpu("there is no cudaupload");
    return factory != NULL;
}

#define CUDA_CAPS "capsfilter caps=video/x-raw(memory:CUDAMemory)"

char *in_cuda_memory(const char *element)
{
    return g_strconcat("cudaupload ! " CUDA_CAPS " ! ", element,
                       " ! " CUDA_CAPS " ! cudadownload ! capsfilter caps=video/x-raw", NULL);
}

RegradeStream *cuda_stream_or_skip(void)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(GError) error = NULL;
    RegradeStream *stream =
        regrade_stream_new(model, &(RegradeOptions){REGRADE_BACKEND_CUDA}, &error);

    if (!stream) {
        g_assert_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU);
        skip_for_want_of_gpu(error->message);
    }
    return stream;
}

RegradeFrame public_frame(const RgFrame *frame, RegradeMatrix matrix, bool limited)
{
    const RgPlanes *planes = &frame->planes;
    return (RegradeFrame){(RegradeFormat)frame->layout,
                          frame->width,
                          frame->height,
                          {planes->data[0], planes->data[1], planes->data[2]},
                          {planes->stride[0], planes->stride[1], planes->stride[2]},
                          matrix,
                          limited ? REGRADE_RANGE_LIMITED : REGRADE_RANGE_FULL};
}
