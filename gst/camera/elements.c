#include "elements.h"

#include "error.h"

static const struct {
    const char *element, *package;
} packages[] = {
    {"appsink", "gstreamer1.0-plugins-base"},      {"appsrc", "gstreamer1.0-plugins-base"},
    {"videoconvert", "gstreamer1.0-plugins-base"}, {"jpegdec", "gstreamer1.0-plugins-good"},
    {"v4l2src", "gstreamer1.0-plugins-good"},      {"pipewiresrc", "gstreamer1.0-pipewire"},
};

const char *missing_package(const char *element)
{
    g_autoptr(GstElementFactory) factory = gst_element_factory_find(element);

    if (factory)
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(packages); i++)
        if (g_str_equal(element, packages[i].element))
            return packages[i].package;
    return "libgstreamer1.0-0";
}

GstElement *pipeline_new(const char *description, GError **error)
{
    g_autoptr(GstParseContext) context = gst_parse_context_new();
    GstElement *pipeline =
        gst_parse_launch_full(description, context, GST_PARSE_FLAG_FATAL_ERRORS, error);
    g_auto(GStrv) missing = gst_parse_context_get_missing_elements(context);

    if (!missing)
        return pipeline ? gst_object_ref_sink(pipeline) : NULL;
    g_clear_error(error);
    return FAIL_NULL("GStreamer has no element %s. Install %s", missing[0],
                     missing_package(missing[0]));
}
