#include "filter.h"
#include "messages.h"

GST_DEBUG_CATEGORY(gst_regrade_debug);

static gboolean plugin_init(GstPlugin *plugin)
{
    GST_DEBUG_CATEGORY_INIT(gst_regrade_debug, "regrade", 0, "Learned colour correction");
    return GST_ELEMENT_REGISTER(lpfenhance, plugin) && GST_ELEMENT_REGISTER(cairunfilter, plugin);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, regrade,
                  "Fixes the colour of video with small neural networks", plugin_init, VERSION,
                  "LGPL", "Regrade", "Unknown package origin")
