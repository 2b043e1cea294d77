/* A window. It counts as a viewer until it is closed. */
#include "elements.h"
#include "error.h"
#include "output.h"

#include <gst/app/gstappsrc.h>

typedef struct {
    Output output;
    GstElement *pipeline, *source;
} Preview;

static gboolean on_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, void *data)
{
    g_autoptr(GError) error = NULL;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
        gst_message_parse_error(message, &error, NULL);
        output_end(data, "The preview has ended: %s", error->message);
    }
    return G_SOURCE_CONTINUE;
}

static void write_frame(Output *output, GstBuffer *frame)
{
    gst_app_src_push_buffer(GST_APP_SRC(((Preview *)output)->source), gst_buffer_ref(frame));
}

static void free_preview(Output *output)
{
    const Preview *self = (Preview *)output;

    gst_bus_remove_watch(GST_ELEMENT_BUS(self->pipeline));
    gst_element_set_state(self->pipeline, GST_STATE_NULL);
    gst_object_unref(self->source);
    gst_object_unref(self->pipeline);
}

/* Not autovideosink: with no display that tries the console's sinks, of which DirectFB's crashes.
 */
static GstElement *open_window_sink(void)
{
    static const char *const names[] = {"xvimagesink", "ximagesink", "waylandsink"};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GstElement) sink = gst_element_factory_make(names[i], NULL);

        if (sink && gst_element_set_state(sink, GST_STATE_READY) == GST_STATE_CHANGE_SUCCESS)
            return g_steal_pointer(&sink);
    }
    return NULL;
}

Output *preview_output_new(const GstVideoInfo *info, GError **error)
{
    g_autoptr(GstElement) pipeline =
        pipeline_new("appsrc name=source is-live=true format=time max-buffers=1 max-bytes=0 "
                     "leaky-type=downstream ! videoconvert name=converter",
                     error);
    if (!pipeline)
        return NULL;
    GstElement *sink = open_window_sink();
    if (!sink)
        return FAIL_NULL("Cannot open a window. --preview needs a desktop, and gstreamer1.0-x");

    g_autoptr(GstElement) converter = gst_bin_get_by_name(GST_BIN(pipeline), "converter");
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
    Preview *self = g_new(Preview, 1);

    *self = (Preview){{write_frame, free_preview, .watched = TRUE},
                      gst_object_ref(pipeline),
                      gst_bin_get_by_name(GST_BIN(pipeline), "source")};
    g_object_set(sink, "sync", FALSE, NULL);
    gst_bin_add(GST_BIN(pipeline), sink);
    gst_element_link(converter, sink);
    gst_app_src_set_caps(GST_APP_SRC(self->source), caps);
    gst_bus_add_watch(GST_ELEMENT_BUS(pipeline), on_message, self);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    return &self->output;
}
