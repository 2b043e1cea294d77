/**
 * SECTION:element-lpfenhance
 *
 * Retouches video with learned local filters, after DeepLPF (Moran et al., CVPR 2020). It mends
 * exposure, white balance, contrast and uneven light, and leaves good footage alone.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! lpfenhance view=split ! videoconvert ! autovideosink
 * ]|
 */
#include "filter.h"

G_DECLARE_FINAL_TYPE(GstLpfEnhance, gst_lpf_enhance, GST, LPF_ENHANCE, GstRegradeFilter)

struct _GstLpfEnhance {
    GstRegradeFilter parent;
};

G_DEFINE_TYPE(GstLpfEnhance, gst_lpf_enhance, GST_TYPE_REGRADE_FILTER)
GST_ELEMENT_REGISTER_DEFINE(lpfenhance, "lpfenhance", GST_RANK_NONE, gst_lpf_enhance_get_type())

enum { PROP_MAX_GAIN = 1 };

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    RegradeSettings *settings = gst_regrade_filter_lock_settings(GST_REGRADE_FILTER(object));

    if (id == PROP_MAX_GAIN)
        settings->max_gain = g_value_get_double(value);
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    gst_regrade_filter_unlock_settings(GST_REGRADE_FILTER(object), TRUE);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    const RegradeSettings *settings = gst_regrade_filter_lock_settings(GST_REGRADE_FILTER(object));

    if (id == PROP_MAX_GAIN)
        g_value_set_double(value, settings->max_gain);
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    gst_regrade_filter_unlock_settings(GST_REGRADE_FILTER(object), FALSE);
}

static void gst_lpf_enhance_class_init(GstLpfEnhanceClass *klass)
{
    const RegradeSettings usual = REGRADE_SETTINGS_DEFAULT;
    GObjectClass *object_class = G_OBJECT_CLASS(klass);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    g_object_class_install_property(
        object_class, PROP_MAX_GAIN,
        g_param_spec_double("max-gain", "Maximum gain",
                            "How many times brighter the picture may get, on average", 1, 64,
                            usual.max_gain, GST_REGRADE_LIVE));
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Learned colour enhancer", "Filter/Effect/Video",
        "Mends exposure, colour and uneven light with learned local filters",
        "The Regrade developers");
    GST_REGRADE_FILTER_CLASS(klass)->task = REGRADE_TASK_ENHANCE;
}

static void gst_lpf_enhance_init(G_GNUC_UNUSED GstLpfEnhance *self)
{
}
