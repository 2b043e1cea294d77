#include "capture.h"

#include "elements.h"
#include "error.h"

#include <gst/app/gstappsink.h>

struct Capture {
    GstElement *pipeline, *source, *sink;
    const CaptureEvents *events;
    void *data;
};

typedef struct {
    GstElement *pipeline;
    GstState state;
} StateChange;

/* Opening a camera can block for many seconds, so it is done off the main loop. There is only one
 * thread, so that a camera is closed before it is opened again. */
static GThreadPool *state_changes;

static void change_state(void *task, G_GNUC_UNUSED void *data)
{
    g_autofree StateChange *change = task;

    gst_element_set_state(change->pipeline, change->state);
    gst_object_unref(change->pipeline);
}

static void request_state(GstElement *pipeline, GstState state)
{
    const StateChange change = {gst_object_ref(pipeline), state};

    if (!state_changes)
        state_changes = g_thread_pool_new(change_state, NULL, 1, TRUE, NULL);
    g_thread_pool_push(state_changes, g_memdup2(&change, sizeof change), NULL);
}

void capture_finish(void)
{
    if (state_changes)
        g_thread_pool_free(g_steal_pointer(&state_changes), FALSE, TRUE);
}

/* The camera's own timestamps start again whenever it does, and some cameras have none. */
static GstPadProbeReturn stamp(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                               G_GNUC_UNUSED void *data)
{
    GstBuffer *buffer = info->data = gst_buffer_make_writable(info->data);

    GST_BUFFER_PTS(buffer) = gst_util_get_timestamp();
    GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
    return GST_PAD_PROBE_OK;
}

/* Any message wakes the main loop. One for every frame would pile up on a slow machine. */
static GstFlowReturn announce_frame(GstAppSink *sink, void *bus)
{
    if (!gst_bus_have_pending(bus))
        gst_bus_post(
            bus, gst_message_new_application(GST_OBJECT(sink), gst_structure_new_empty("frame")));
    return GST_FLOW_OK;
}

static gboolean on_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, void *data)
{
    const Capture *capture = data;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
        g_autoptr(GError) error = NULL;
        gst_message_parse_error(message, &error, NULL);
        capture->events->failed(capture->data, error);
    } else {
        g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(capture->sink), 0);
        if (sample)
            capture->events->frame(capture->data, sample);
    }
    return G_SOURCE_CONTINUE;
}

Capture *capture_new(GstDevice *camera, const Mode *mode, const CaptureEvents *events, void *data,
                     GError **error)
{
    /* Only the newest frame waits, so a slow machine drops frames and does not fall behind. */
    g_autoptr(GstElement) pipeline = pipeline_new(
        "capsfilter name=mode ! appsink name=sink max-buffers=1 drop=true sync=false async=false "
        "enable-last-sample=false",
        error);
    if (!pipeline)
        return NULL;
    GstElement *source = gst_device_create_element(camera, NULL);
    if (!source)
        return FAIL_NULL("GStreamer has no element for it");

    g_autoptr(GstElement) filter = gst_bin_get_by_name(GST_BIN(pipeline), "mode");
    g_autoptr(GstPad) pad = gst_element_get_static_pad(filter, "src");
    Capture *capture = g_new(Capture, 1);

    *capture = (Capture){gst_object_ref(pipeline), source,
                         gst_bin_get_by_name(GST_BIN(pipeline), "sink"), events, data};
    /* PipeWire takes its buffers back when a camera is unplugged, even those that are in use. */
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(source), "always-copy"))
        g_object_set(source, "always-copy", TRUE, NULL);
    g_object_set(filter, "caps", mode->caps, NULL);
    gst_bin_add(GST_BIN(pipeline), source);
    gst_element_link(source, filter);
    gst_pipeline_use_clock(GST_PIPELINE(pipeline), NULL);
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, stamp, NULL, NULL);
    gst_app_sink_set_callbacks(GST_APP_SINK(capture->sink),
                               &(GstAppSinkCallbacks){.new_sample = announce_frame},
                               GST_ELEMENT_BUS(pipeline), NULL);
    gst_bus_add_watch(GST_ELEMENT_BUS(pipeline), on_message, capture);
    request_state(pipeline, GST_STATE_PLAYING);
    return capture;
}

void capture_free(Capture *capture)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(capture->source, "src");

    gst_bus_remove_watch(GST_ELEMENT_BUS(capture->pipeline));
    /* pipewiresrc waits 30 seconds for a camera that does not start, unless it is flushed. */
    gst_pad_send_event(pad, gst_event_new_flush_start());
    request_state(capture->pipeline, GST_STATE_NULL);
    gst_object_unref(capture->sink);
    gst_object_unref(capture->pipeline);
    g_free(capture);
}
