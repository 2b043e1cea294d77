#include "filter.h"

#include "error.h"
#include "report.h"

struct Filter {
    GstElement *element;
    GstBus *bus;
    GstPad *feed, *drain;
    GstVideoInfo info; /* of the caps that were last sent */
    GstBuffer *result;
    struct SwsContext *scaler;
    RegradeOrientation orientation;
    Findings *findings;
};

static GstFlowReturn take_result(GstPad *pad, G_GNUC_UNUSED GstObject *parent, GstBuffer *buffer)
{
    Filter *filter = gst_pad_get_element_private(pad);

    filter->result = buffer;
    return GST_FLOW_OK;
}

static gboolean take_event(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstObject *parent,
                           GstEvent *event)
{
    gst_event_unref(event);
    return TRUE;
}

static gboolean read_bus(const Filter *filter, GError **error)
{
    for (;;) {
        g_autoptr(GstMessage) message = gst_bus_pop(filter->bus);
        g_autoptr(GError) cause = NULL;

        if (!message)
            return TRUE;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
            gst_message_parse_error(message, &cause, NULL);
            return FAIL("%s", cause->message);
        }
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
            gst_message_parse_warning(message, &cause, NULL);
            say("regrade: %s", cause->message);
        } else if (gst_message_has_name(message, "regrade")) {
            findings_add(filter->findings, gst_message_get_structure(message));
        }
    }
}

Filter *filter_new(RegradeTask task, const GstStructure *properties, RegradeOrientation orientation,
                   Findings *findings, GError **error)
{
    g_autoptr(Filter) filter = g_new0(Filter, 1);

    filter->orientation = orientation;
    filter->findings = findings;
    filter->element = element_for(task, properties);
    g_object_set(filter->element, "post-messages", findings != NULL, NULL);
    filter->bus = gst_bus_new();
    filter->feed = gst_object_ref_sink(gst_pad_new("feed", GST_PAD_SRC));
    filter->drain = gst_object_ref_sink(gst_pad_new("drain", GST_PAD_SINK));
    gst_element_set_bus(filter->element, filter->bus);
    gst_pad_set_element_private(filter->drain, filter);
    gst_pad_set_chain_function(filter->drain, take_result);
    gst_pad_set_event_function(filter->drain, take_event);
    gst_pad_link(filter->feed, filter->element->sinkpads->data);
    gst_pad_link(filter->element->srcpads->data, filter->drain);
    gst_pad_set_active(filter->feed, TRUE);
    gst_pad_set_active(filter->drain, TRUE);
    gst_element_set_state(filter->element, GST_STATE_PLAYING);
    return read_bus(filter, error) ? g_steal_pointer(&filter) : NULL;
}

void filter_free(Filter *filter)
{
    gst_element_set_state(filter->element, GST_STATE_NULL);
    gst_bus_set_flushing(filter->bus, TRUE);
    gst_object_unref(filter->element);
    gst_object_unref(filter->bus);
    gst_object_unref(filter->feed);
    gst_object_unref(filter->drain);
    sws_freeContext(filter->scaler);
    g_free(filter);
}

static void announce(Filter *filter, const GstVideoInfo *info)
{
    static const char *const orientation_tags[] = {
        [REGRADE_UPRIGHT] = "rotate-0",
        [REGRADE_TURN_90] = "rotate-90",
        [REGRADE_TURN_180] = "rotate-180",
        [REGRADE_TURN_270] = "rotate-270",
        [REGRADE_FLIP_HORIZONTAL] = "flip-rotate-0",
        [REGRADE_FLIP_VERTICAL] = "flip-rotate-180",
        [REGRADE_FLIP_DIAGONAL] = "flip-rotate-270",
        [REGRADE_FLIP_ANTIDIAGONAL] = "flip-rotate-90",
    };
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
    const gboolean first = !filter->info.finfo;
    GstSegment segment;

    if (first)
        gst_pad_push_event(filter->feed, gst_event_new_stream_start("regrade"));
    gst_pad_push_event(filter->feed, gst_event_new_caps(caps));
    filter->info = *info;
    if (first) {
        gst_segment_init(&segment, GST_FORMAT_TIME);
        gst_pad_push_event(filter->feed, gst_event_new_segment(&segment));
        gst_pad_push_event(filter->feed, gst_event_new_tag(gst_tag_list_new(
                                             GST_TAG_IMAGE_ORIENTATION,
                                             orientation_tags[filter->orientation], NULL)));
    }
}

static gboolean is_supported(const AVFrame *picture, GError **error)
{
    if (picture->color_trc == AVCOL_TRC_SMPTE2084 || picture->color_trc == AVCOL_TRC_ARIB_STD_B67)
        return FAIL("This video is HDR (%s), and the models know only SDR; tone-map it first",
                    picture->color_trc == AVCOL_TRC_SMPTE2084 ? "PQ" : "HLG");
    return MAX(picture->width, picture->height) <= REGRADE_MAX_SIDE ||
           FAIL("The picture is %dx%d, and the longest side may be %d", picture->width,
                picture->height, REGRADE_MAX_SIDE);
}

AVFrame *filter_process(Filter *filter, const AVFrame *picture, GstClockTime time, GError **error)
{
    if (!keep_going(error) || !is_supported(picture, error))
        return NULL;
    g_autoptr(AVFrame) working =
        picture_convert(picture, picture_working_format(picture->format), picture->width,
                        picture->height, &filter->scaler, error);
    if (!working)
        return NULL;

    const GstVideoInfo info = picture_info(working);
    GstBuffer *buffer = picture_to_buffer(working, &info);
    GST_BUFFER_PTS(buffer) = time;
    if (!filter->info.finfo || !gst_video_info_is_equal(&info, &filter->info))
        announce(filter, &info);

    const GstFlowReturn flow = gst_pad_push(filter->feed, buffer);
    g_autoptr(GstBuffer) result = g_steal_pointer(&filter->result);
    return read_bus(filter, error) &&
                   (result || FAIL("The element refused a frame (%s)", gst_flow_get_name(flow)))
               ? picture_from_buffer(result, &info, working)
               : NULL;
}

AVFrame *filter_still(RegradeTask task, const GstStructure *properties,
                      RegradeOrientation orientation, Findings *findings, const AVFrame *picture,
                      GError **error)
{
    g_autoptr(GstStructure) alone = gst_structure_copy(properties);

    gst_structure_set(alone, "smoothing", G_TYPE_DOUBLE, 0.0, NULL);
    /* Starting a GPU takes far longer than the CPU needs for one frame's grade. */
    if (!gst_structure_has_field(alone, "mode") ||
        g_value_get_enum(gst_structure_get_value(alone, "mode")) != REGRADE_MODE_FULL)
        gst_structure_remove_field(alone, "backend");
    g_autoptr(Filter) filter = filter_new(task, alone, orientation, findings, error);
    return filter ? filter_process(filter, picture, 0, error) : NULL;
}
