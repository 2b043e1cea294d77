/* The base class's life: properties, starting and stopping, events and CUDA contexts.
 *
 * Caps are the same on both pads, and the input buffer goes on whenever it can. So GstBaseTransform
 * is left to negotiate as for a passthrough, and process.c chooses the output frame by frame. */
#include "filter_private.h"

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstRegradeFilter, gst_regrade_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_TRANSFORM GST_BASE_TRANSFORM_CLASS(gst_regrade_filter_parent_class)

GstRegradeFilterPrivate *gst_regrade_filter_private(void *filter)
{
    return gst_regrade_filter_get_instance_private(filter);
}

RegradeSettings *gst_regrade_filter_lock_settings(GstRegradeFilter *filter)
{
    GST_OBJECT_LOCK(filter);
    return &gst_regrade_filter_private(filter)->properties.settings;
}

void gst_regrade_filter_unlock_settings(GstRegradeFilter *filter, gboolean changed)
{
    gst_regrade_filter_private(filter)->properties.settings_changed |= changed;
    GST_OBJECT_UNLOCK(filter);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    if (!gst_regrade_properties_set(&gst_regrade_filter_private(object)->properties, id, value))
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    if (!gst_regrade_properties_get(&gst_regrade_filter_private(object)->properties, id, value))
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    GST_OBJECT_UNLOCK(object);
}

static gboolean start(GstBaseTransform *base)
{
    GstRegradeFilterPrivate *self = gst_regrade_filter_private(base);

    GST_OBJECT_LOCK(base);
    g_auto(GstRegradeProperties) properties = gst_regrade_properties_take(&self->properties);
    GST_OBJECT_UNLOCK(base);

    self->hdr = FALSE;
    self->orientation = REGRADE_UPRIGHT;
    self->next_time = 0;
    if (!gst_regrade_runner_start(&self->runner, GST_REGRADE_FILTER(base), &properties))
        return FALSE;
    gst_regrade_publish_model(GST_REGRADE_FILTER(base));
    return TRUE;
}

static gboolean stop(GstBaseTransform *base)
{
    GstRegradeFilterPrivate *self = gst_regrade_filter_private(base);
    const GstRegradeFilterClass *klass = GST_REGRADE_FILTER_GET_CLASS(base);

    if (klass->report)
        klass->report(GST_REGRADE_FILTER(base), NULL);
    gst_regrade_drop_pool(self);
    gst_regrade_runner_stop(&self->runner);
    gst_regrade_publish_model(GST_REGRADE_FILTER(base));
    gst_clear_object(&self->pinned);
    gst_clear_object(&self->context);
    gst_clear_caps(&self->caps);
    return TRUE;
}

static void read_orientation(GstRegradeFilterPrivate *self, GstEvent *event)
{
    GstVideoOrientationMethod method;
    GstTagList *tags = NULL;

    G_STATIC_ASSERT((int)GST_VIDEO_ORIENTATION_90L == REGRADE_TURN_270 &&
                    (int)GST_VIDEO_ORIENTATION_UR_LL == REGRADE_FLIP_ANTIDIAGONAL);
    gst_event_parse_tag(event, &tags);
    if (gst_video_orientation_from_tag(tags, &method))
        self->orientation = (RegradeOrientation)method;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event)
{
    GstRegradeFilterPrivate *self = gst_regrade_filter_private(base);
    const GstEventType type = GST_EVENT_TYPE(event);

    if (type == GST_EVENT_TAG)
        read_orientation(self, event);
    if (type == GST_EVENT_STREAM_START)
        self->orientation = REGRADE_UPRIGHT;
    if ((type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP) && self->runner.stream)
        regrade_stream_reset(self->runner.stream);
    return PARENT_TRANSFORM->sink_event(base, event);
}

static void finalize(GObject *object)
{
    GstRegradeFilterPrivate *self = gst_regrade_filter_private(object);

    gst_regrade_properties_clear(&self->properties);
    G_OBJECT_CLASS(gst_regrade_filter_parent_class)->finalize(object);
}

static void gst_regrade_filter_class_init(GstRegradeFilterClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
    GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
    g_autoptr(GstCaps) caps = gst_regrade_caps_new();

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    gst_regrade_properties_install(object_class);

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

static void gst_regrade_filter_init(GstRegradeFilter *filter)
{
    GstRegradeFilterPrivate *self = gst_regrade_filter_private(filter);

    gst_regrade_properties_init(&self->properties);
    gst_base_transform_set_qos_enabled(GST_BASE_TRANSFORM(filter), TRUE);
}
