/* The base class: properties, starting and stopping, and events.
 *
 * Caps are the same on both pads, and the input buffer is pushed on whenever possible. So
 * GstBaseTransform negotiates as for a passthrough, and process.c chooses the output per frame. */
#include "filter.h"

#include "negotiate.h"
#include "process.h"

G_DEFINE_ABSTRACT_TYPE(GstRegradeFilter, gst_regrade_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS(gst_regrade_filter_parent_class)

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    gst_regrade_properties_set(&GST_REGRADE_FILTER_CAST(object)->properties, spec, value);
    GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    gst_regrade_properties_get(&GST_REGRADE_FILTER_CAST(object)->properties, spec, value);
    GST_OBJECT_UNLOCK(object);
}

void gst_regrade_filter_class_add_properties(GstRegradeFilterClass *klass, RegradeTask task)
{
    /* GObject does not let a subclass inherit these. */
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    gst_regrade_properties_install(G_OBJECT_CLASS(klass), task);
}

static gboolean start(GstBaseTransform *base)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);

    self->hdr = FALSE;
    self->orientation = REGRADE_UPRIGHT;
    self->next_time = 0;
    if (!gst_regrade_session_start(&self->session, GST_ELEMENT(self), &self->properties))
        return FALSE;
    gst_regrade_publish_model(self);
    return TRUE;
}

static gboolean stop(GstBaseTransform *base)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);
    const GstRegradeFilterClass *klass = GST_REGRADE_FILTER_GET_CLASS(base);

    if (klass->report)
        klass->report(self, NULL);
    gst_regrade_drop_pool(self);
    gst_regrade_session_stop(&self->session);
    gst_regrade_publish_model(self);
    gst_clear_object(&self->pinned);
    gst_clear_object(&self->context);
    gst_clear_caps(&self->caps);
    return TRUE;
}

static void read_orientation(GstRegradeFilter *self, GstEvent *event)
{
    GstVideoOrientationMethod method;
    GstTagList *tags = NULL;

    static_assert((int)GST_VIDEO_ORIENTATION_90L == REGRADE_TURN_270 &&
                  (int)GST_VIDEO_ORIENTATION_UR_LL == REGRADE_FLIP_ANTIDIAGONAL);
    gst_event_parse_tag(event, &tags);
    if (gst_video_orientation_from_tag(tags, &method))
        self->orientation = (RegradeOrientation)method;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);
    const GstEventType type = GST_EVENT_TYPE(event);

    if (type == GST_EVENT_TAG)
        read_orientation(self, event);
    if (type == GST_EVENT_STREAM_START)
        self->orientation = REGRADE_UPRIGHT;
    if ((type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP) && self->session.stream)
        regrade_stream_reset(self->session.stream);
    return PARENT_TRANSFORM->sink_event(base, event);
}

static void finalize(GObject *object)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(object);

    gst_regrade_properties_clear(&self->properties);
    G_OBJECT_CLASS(gst_regrade_filter_parent_class)->finalize(object);
}

static void gst_regrade_filter_class_init(GstRegradeFilterClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
    GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
    g_autoptr(GstCaps) caps = gst_regrade_caps_new();

    object_class->get_property = get_property; /* for subclasses to chain up to */
    object_class->finalize = finalize;

    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

    transform_class->start = start;
    transform_class->stop = stop;
    transform_class->sink_event = sink_event;
    transform_class->transform_caps = gst_regrade_transform_caps;
    transform_class->set_caps = gst_regrade_set_caps;
    transform_class->propose_allocation = gst_regrade_propose_allocation;
    transform_class->generate_output = gst_regrade_generate_output;

    gst_type_mark_as_plugin_api(GST_TYPE_REGRADE_FILTER, 0);
}

static void gst_regrade_filter_init(GstRegradeFilter *self)
{
    self->properties.config = (RegradeConfig)REGRADE_CONFIG_DEFAULT;
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(self), TRUE);
}
