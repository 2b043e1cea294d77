#include "grader.h"

#include "elements.h"
#include "terminal.h"

#include <gst/app/gstappsink.h>

#define GRADE                                                                                      \
    "videoconvert ! lpfenhance name=enhancer qos=false ! videoconvert ! "                          \
    "appsink name=sink max-buffers=1 drop=true sync=false async=false enable-last-sample=false"

#define FULL_RANGE_BT601 "1:4:0:0"

enum { BLACK = 16, NO_CHROMA = 128 }; /* in limited range */
/* From full range to limited, in 256ths: 255 becomes 235 or 240, and 128 stays in chroma. */
enum { LUMA_GAIN = 220, CHROMA_GAIN = 225, OFFSET = BLACK * 256 + 110 };

static void configure(GstElement *enhancer, const RegradeConfig *config)
{
    for (const RegradeProperty *row = regrade_properties(); row->name; row++) {
        const void *member = G_STRUCT_MEMBER_P(config, row->offset);

        if (!(row->tasks & 1U << REGRADE_TASK_ENHANCE))
            continue;
        if (row->type == REGRADE_TYPE_DOUBLE)
            g_object_set(enhancer, row->name, *(const double *)member, NULL);
        else if (row->type == REGRADE_TYPE_NAME || row->type == REGRADE_TYPE_PATH)
            g_object_set(enhancer, row->name, *(const char *const *)member, NULL);
        else
            g_object_set(enhancer, row->name, *(const int *)member, NULL);
    }
}

/* What a webcam sends is what every consumer takes: YUY2 in BT.601, at a whole-numbered rate. */
static void describe_output(GstVideoInfo *info, const Mode *mode)
{
    gst_video_info_set_format(info, GST_VIDEO_FORMAT_YUY2, mode->width, mode->height);
    gst_video_colorimetry_from_string(&info->colorimetry, GST_VIDEO_COLORIMETRY_BT601);
    info->fps_n = MAX(1, (int)(mode->rate + 0.5));
}

/* Only the enhancer's messages count. The others are about one damaged frame. */
static gboolean read_bus(const Grader *grader, GError **error)
{
    for (;;) {
        g_autoptr(GstMessage) message = gst_bus_pop_filtered(
            GST_ELEMENT_BUS(grader->pipeline), GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
        g_autoptr(GError) warning = NULL;

        if (!message)
            return TRUE;
        if (GST_MESSAGE_SRC(message) != GST_OBJECT(grader->enhancer))
            continue;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            gst_message_parse_error(message, error, NULL);
            return FALSE;
        }
        gst_message_parse_warning(message, &warning, NULL);
        say("%s", warning->message);
    }
}

Grader *grader_new(const Mode *mode, const RegradeConfig *config, GError **error)
{
    GstElement *pipeline =
        pipeline_new(mode->is_jpeg ? "jpegdec max-errors=-1 ! " GRADE : GRADE, error);
    if (!pipeline)
        return NULL;

    g_autoptr(Grader) grader = g_new(Grader, 1);

    *grader = (Grader){pipeline, gst_bin_get_by_name(GST_BIN(pipeline), "enhancer"),
                       gst_bin_get_by_name(GST_BIN(pipeline), "sink"),
                       gst_bin_find_unlinked_pad(GST_BIN(pipeline), GST_PAD_SINK)};
    describe_output(&grader->info, mode);
    configure(grader->enhancer, config);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    return read_bus(grader, error) ? g_steal_pointer(&grader) : NULL;
}

void grader_free(Grader *grader)
{
    gst_element_set_state(grader->pipeline, GST_STATE_NULL);
    gst_object_unref(grader->input);
    gst_object_unref(grader->sink);
    gst_object_unref(grader->enhancer);
    gst_object_unref(grader->pipeline);
    g_free(grader);
}

static void request_output(const Grader *grader)
{
    g_autoptr(GstCaps) caps = gst_caps_new_simple(
        "video/x-raw", "format", G_TYPE_STRING, grader->info.finfo->name, "width", G_TYPE_INT,
        grader->info.width, "height", G_TYPE_INT, grader->info.height, "colorimetry", G_TYPE_STRING,
        grader->full_range ? FULL_RANGE_BT601 : GST_VIDEO_COLORIMETRY_BT601, NULL);

    gst_app_sink_set_caps(GST_APP_SINK(grader->sink), caps);
}

void grader_restart(Grader *grader, GstSample *first)
{
    g_autoptr(GstCaps) caps = gst_caps_copy(gst_sample_get_caps(first));
    g_autofree char *id = g_uuid_string_random();
    const GstStructure *fields = gst_caps_get_structure(caps, 0);
    GstVideoInfo info;
    GstSegment segment;

    const gboolean is_yuv = gst_video_info_from_caps(&info, caps) && GST_VIDEO_INFO_IS_YUV(&info);
    /* PipeWire may not say. GStreamer would then guess BT.709 for HD, but webcams use BT.601. */
    if (is_yuv && !gst_structure_has_field(fields, "colorimetry"))
        gst_caps_set_simple(caps, "colorimetry", G_TYPE_STRING, GST_VIDEO_COLORIMETRY_BT601, NULL);
    grader->full_range = gst_structure_has_name(fields, "image/jpeg") ||
                         (is_yuv && info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255);
    request_output(grader);

    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_send_event(grader->input, gst_event_new_stream_start(id));
    gst_pad_send_event(grader->input, gst_event_new_caps(caps));
    gst_pad_send_event(grader->input, gst_event_new_segment(&segment));
}

/* USB cameras deliver a short frame now and then, and jpegdec would make up the rest of one. */
static gboolean is_short(GstSample *sample)
{
    static const guint8 end_of_image[] = {0xff, 0xd9};
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    GstVideoInfo info;
    GstMapInfo map;

    if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
        !gst_buffer_map(buffer, &map, GST_MAP_READ))
        return TRUE;
    const gboolean is_whole =
        GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_ENCODED
            ? map.size && memmem(map.data, map.size, end_of_image, sizeof end_of_image)
            : map.size >= info.size;
    gst_buffer_unmap(buffer, &map);
    return !is_whole;
}

/* videoconvert's fast paths keep the levels as they are, whatever range is asked for. */
static GstBuffer *to_limited_range(GstBuffer *frame)
{
    GstMapInfo map;

    if (!gst_buffer_map(frame, &map, GST_MAP_READ))
        return NULL;
    const gsize count = map.size / sizeof(guint16);
    const guint16 *full = (const void *)map.data;
    guint16 *limited = g_new(guint16, count);

    /* A pixel at a time, in 16 bits throughout, which vectorises well. */
    for (gsize i = 0; i < count; i++) {
        const guint16 pixel = GUINT16_FROM_LE(full[i]);
        const guint16 luma = (pixel & 0xff) * LUMA_GAIN + OFFSET;
        const guint16 chroma = (pixel >> 8) * CHROMA_GAIN + OFFSET;

        limited[i] = GUINT16_TO_LE(luma >> 8 | (chroma & 0xff00));
    }
    gst_buffer_unmap(frame, &map);
    return gst_buffer_new_wrapped(limited, count * sizeof *limited);
}

GstBuffer *grader_process(Grader *grader, GstSample *sample, GError **error)
{
    if (is_short(sample))
        return NULL;
    gst_pad_chain(grader->input, gst_buffer_ref(gst_sample_get_buffer(sample)));

    g_autoptr(GstSample) graded = gst_app_sink_try_pull_sample(GST_APP_SINK(grader->sink), 0);
    if (!read_bus(grader, error) || !graded)
        return NULL;
    GstBuffer *frame = gst_sample_get_buffer(graded);
    return grader->full_range ? to_limited_range(frame) : gst_buffer_ref(frame);
}

GstBuffer *grader_black_frame(const Grader *grader)
{
    guint8 *bytes = g_malloc(grader->info.size);

    for (gsize i = 0; i < grader->info.size; i++)
        bytes[i] = i % 2 ? NO_CHROMA : BLACK;
    return gst_buffer_new_wrapped(bytes, grader->info.size);
}
