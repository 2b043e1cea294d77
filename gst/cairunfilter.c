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

    /* Guarded by the settings' lock. */
    char *detected_look;
    double confidence;
};

G_DEFINE_TYPE(GstCairUnfilter, gst_cair_unfilter, GST_TYPE_REGRADE_FILTER)
GST_ELEMENT_REGISTER_DEFINE(cairunfilter, "cairunfilter", GST_RANK_NONE,
                            gst_cair_unfilter_get_type())

enum {
    PROP_LOOK = 1,
    PROP_LOOK_HINT,
    PROP_DETECTED_LOOK,
    PROP_CONFIDENCE,
    PROP_TLSC,
    PROP_SELF_ENSEMBLE,
    PROPERTY_COUNT
};

static GParamSpec *specs[PROPERTY_COUNT];

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    RegradeSettings *settings = gst_regrade_filter_lock_settings(GST_REGRADE_FILTER(object));

    if (id == PROP_LOOK || id == PROP_LOOK_HINT) {
        const char **name = id == PROP_LOOK ? &settings->look : &settings->look_hint;
        g_free((char *)*name);
        *name = g_value_dup_string(value);
    } else if (id == PROP_TLSC) {
        settings->tlsc = g_value_get_boolean(value);
    } else if (id == PROP_SELF_ENSEMBLE) {
        settings->self_ensemble = g_value_get_boolean(value);
    } else {
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
    gst_regrade_filter_unlock_settings(GST_REGRADE_FILTER(object), TRUE);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    const GstCairUnfilter *self = GST_CAIR_UNFILTER(object);
    const RegradeSettings *settings = gst_regrade_filter_lock_settings(GST_REGRADE_FILTER(object));

    if (id == PROP_LOOK)
        g_value_set_string(value, settings->look ? settings->look : "auto");
    else if (id == PROP_LOOK_HINT)
        g_value_set_string(value, settings->look_hint);
    else if (id == PROP_DETECTED_LOOK)
        g_value_set_string(value, self->detected_look);
    else if (id == PROP_CONFIDENCE)
        g_value_set_double(value, self->confidence);
    else if (id == PROP_TLSC)
        g_value_set_boolean(value, settings->tlsc);
    else if (id == PROP_SELF_ENSEMBLE)
        g_value_set_boolean(value, settings->self_ensemble);
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    gst_regrade_filter_unlock_settings(GST_REGRADE_FILTER(object), FALSE);
}

static void take_report(GstRegradeFilter *filter, const RegradeReport *report)
{
    GstCairUnfilter *self = GST_CAIR_UNFILTER(filter);
    const char *look = report ? report->look : "none";

    gst_regrade_filter_lock_settings(filter);
    const gboolean changed = !g_str_equal(look, self->detected_look);
    if (changed) {
        g_free(self->detected_look);
        self->detected_look = g_strdup(look);
    }
    self->confidence = report ? CLAMP(report->confidence, 0, 1) : 0;
    gst_regrade_filter_unlock_settings(filter, FALSE);
    if (changed)
        g_object_notify_by_pspec(G_OBJECT(self), specs[PROP_DETECTED_LOOK]);
}

static void finalize(GObject *object)
{
    g_free(GST_CAIR_UNFILTER(object)->detected_look);
    G_OBJECT_CLASS(gst_cair_unfilter_parent_class)->finalize(object);
}

static void gst_cair_unfilter_class_init(GstCairUnfilterClass *klass)
{
    const GParamFlags read_only = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
    GObjectClass *object_class = G_OBJECT_CLASS(klass);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    specs[PROP_LOOK] =
        g_param_spec_string("look", "Look", "The look to undo, in any letter case; auto detects it",
                            "auto", GST_REGRADE_LIVE);
    specs[PROP_LOOK_HINT] = g_param_spec_string(
        "look-hint", "Look hint",
        "A look, or none, to assume at the start and after a seek, until the frames say otherwise",
        NULL, GST_REGRADE_LIVE);
    specs[PROP_DETECTED_LOOK] = g_param_spec_string(
        "detected-look", "Detected look",
        "The look that is being undone: its name, none or unknown", "none", read_only);
    specs[PROP_CONFIDENCE] = g_param_spec_double(
        "confidence", "Confidence", "How sure the detected look is", 0, 1, 0, read_only);
    specs[PROP_TLSC] = g_param_spec_boolean("tlsc", "TLSC",
                                            "For the paper's networks: attend to local means, as "
                                            "its authors do, not to the whole frame's",
                                            TRUE, GST_REGRADE_LIVE);
    specs[PROP_SELF_ENSEMBLE] =
        g_param_spec_boolean("self-ensemble", "Self-ensemble",
                             "For the paper's networks: average over eight turns and mirrorings, "
                             "at eight times the cost",
                             FALSE, GST_REGRADE_LIVE);
    g_object_class_install_properties(object_class, PROPERTY_COUNT, specs);

    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Learned filter remover", "Filter/Effect/Video",
        "Takes Instagram-style filters back off", "The Regrade developers");
    GST_REGRADE_FILTER_CLASS(klass)->task = REGRADE_TASK_UNFILTER;
    GST_REGRADE_FILTER_CLASS(klass)->report = take_report;
}

static void gst_cair_unfilter_init(GstCairUnfilter *self)
{
    self->detected_look = g_strdup("none");
}
