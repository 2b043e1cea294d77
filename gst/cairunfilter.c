/**
 * SECTION:element-cairunfilter
 *
 * Takes Instagram-style filters back off, after CAIR (Yeo et al., ECCV Workshops 2022). Frames in
 * which it finds no look pass through bit for bit.
 *
 * |[
 * gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! videoconvert ! cairunfilter ! \
 *     videoconvert ! autovideosink
 * ]|
 */
#include "filter.h"

G_DECLARE_FINAL_TYPE(GstCairUnfilter, gst_cair_unfilter, GST, CAIR_UNFILTER, GstRegradeFilter)

struct _GstCairUnfilter {
    GstRegradeFilter parent;

    /* Guarded by the object lock. */
    const char *detected_look; /* interned, as a report's lasts only as long as its model */
    double confidence;
};

G_DEFINE_TYPE(GstCairUnfilter, gst_cair_unfilter, GST_TYPE_REGRADE_FILTER)
GST_ELEMENT_REGISTER_DEFINE(cairunfilter, "cairunfilter", GST_RANK_NONE,
                            gst_cair_unfilter_get_type())

enum { PROP_DETECTED_LOOK = GST_REGRADE_PROP_FIRST_FREE, PROP_CONFIDENCE };

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    const GstCairUnfilter *self = GST_CAIR_UNFILTER(object);

    if (id == GST_REGRADE_PROP_FROM_TABLE) {
        G_OBJECT_CLASS(gst_cair_unfilter_parent_class)->get_property(object, id, value, spec);
        return;
    }
    GST_OBJECT_LOCK(object);
    if (id == PROP_DETECTED_LOOK)
        g_value_set_string(value, self->detected_look);
    else if (id == PROP_CONFIDENCE)
        g_value_set_double(value, self->confidence);
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    GST_OBJECT_UNLOCK(object);
}

static void take_report(GstRegradeFilter *filter, const RegradeReport *report)
{
    GstCairUnfilter *self = GST_CAIR_UNFILTER(filter);
    const char *look = g_intern_string(report ? report->look : "none");

    GST_OBJECT_LOCK(self);
    const gboolean changed = look != self->detected_look;
    self->detected_look = look;
    self->confidence = report ? CLAMP(report->confidence, 0, 1) : 0;
    GST_OBJECT_UNLOCK(self);
    if (changed)
        g_object_notify(G_OBJECT(self), "detected-look");
}

static void gst_cair_unfilter_class_init(GstCairUnfilterClass *klass)
{
    const GParamFlags read_only = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
    GObjectClass *object_class = G_OBJECT_CLASS(klass);

    gst_regrade_filter_class_add_properties(&klass->parent_class, REGRADE_TASK_UNFILTER);
    klass->parent_class.report = take_report;
    object_class->get_property = get_property;
    g_object_class_install_property(
        object_class, PROP_DETECTED_LOOK,
        g_param_spec_string("detected-look", "Detected look",
                            "The look that is being undone: its name, none or unknown", "none",
                            read_only));
    g_object_class_install_property(object_class, PROP_CONFIDENCE,
                                    g_param_spec_double("confidence", "Confidence",
                                                        "How sure the detected look is", 0, 1, 0,
                                                        read_only));

    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Learned filter remover", "Filter/Effect/Video",
        "Takes Instagram-style filters back off", "The Regrade developers");
}

static void gst_cair_unfilter_init(GstCairUnfilter *self)
{
    self->parent.properties.config.task = REGRADE_TASK_UNFILTER;
    self->detected_look = g_intern_string("none");
}
