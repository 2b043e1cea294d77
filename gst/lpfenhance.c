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

static void gst_lpf_enhance_class_init(GstLpfEnhanceClass *klass)
{
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Learned colour enhancer", "Filter/Effect/Video",
        "Mends exposure, colour and uneven light with learned local filters",
        "The Regrade developers");
    gst_regrade_filter_class_add_properties(&klass->parent_class, REGRADE_TASK_ENHANCE);
}

static void gst_lpf_enhance_init(GstLpfEnhance *self)
{
    self->parent.properties.config.task = REGRADE_TASK_ENHANCE;
}
