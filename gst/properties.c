#include "properties.h"

static G_DEFINE_QUARK(gst_regrade_property, row)

/* The one property that the command has no use for. */
static const RegradeProperty post_messages = {
    "post-messages",
    "Post messages",
    "Post the grade, cuts and the detected look on the bus whenever the network has run",
    REGRADE_TYPE_BOOLEAN,
    offsetof(GstRegradeProperties, post_messages),
    .change = REGRADE_CHANGE_LIVE};

static gboolean is_string(const RegradeProperty *row)
{
    return row->type == REGRADE_TYPE_NAME || row->type == REGRADE_TYPE_PATH;
}

/* Named after the property, as in GstRegradeBackend, and shared by both elements. */
static GType enum_type(const RegradeProperty *row)
{
    g_autofree char *name =
        g_strdup_printf("GstRegrade%c%s", g_ascii_toupper(row->name[0]), row->name + 1);

    if (!g_type_from_name(name))
        gst_type_mark_as_plugin_api(g_enum_register_static(name, row->choices), 0);
    return g_type_from_name(name);
}

static GParamSpec *spec_new(const RegradeProperty *row)
{
    static const GstRegradeProperties defaults = {REGRADE_CONFIG_DEFAULT};
    static const GParamFlags change_flags[] = {
        [REGRADE_CHANGE_BEFORE_START] = GST_PARAM_MUTABLE_READY,
        [REGRADE_CHANGE_LIVE] = GST_PARAM_MUTABLE_PLAYING,
        [REGRADE_CHANGE_EVERY_FRAME] = GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE,
    };
    const GParamFlags flags =
        G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | change_flags[row->change];
    const void *usual = G_STRUCT_MEMBER_P(&defaults, row->offset);

    switch (row->type) {
    case REGRADE_TYPE_BOOLEAN:
        return g_param_spec_boolean(row->name, row->label, row->blurb, *(const gboolean *)usual,
                                    flags);
    case REGRADE_TYPE_INT:
        return g_param_spec_int(row->name, row->label, row->blurb, (int)row->minimum,
                                (int)row->maximum, *(const int *)usual, flags);
    case REGRADE_TYPE_UINT:
        return g_param_spec_uint(row->name, row->label, row->blurb, (guint)row->minimum,
                                 (guint)row->maximum, *(const guint *)usual, flags);
    case REGRADE_TYPE_DOUBLE:
        return g_param_spec_double(row->name, row->label, row->blurb, row->minimum, row->maximum,
                                   *(const double *)usual, flags);
    case REGRADE_TYPE_ENUM:
        return g_param_spec_enum(row->name, row->label, row->blurb, enum_type(row),
                                 *(const int *)usual, flags);
    default:
        return g_param_spec_string(row->name, row->label, row->blurb, row->unset, flags);
    }
}

static void install(GObjectClass *object_class, const RegradeProperty *row)
{
    GParamSpec *spec = spec_new(row);

    g_param_spec_set_qdata(spec, row_quark(), (void *)row);
    g_object_class_install_property(object_class, GST_REGRADE_PROP_FROM_TABLE, spec);
}

void gst_regrade_properties_install(GObjectClass *object_class, RegradeTask task)
{
    for (const RegradeProperty *row = regrade_properties(); row->name; row++)
        if (row->tasks & 1U << task)
            install(object_class, row);
    install(object_class, &post_messages);
}

void gst_regrade_properties_set(GstRegradeProperties *properties, GParamSpec *spec,
                                const GValue *value)
{
    const RegradeProperty *row = g_param_spec_get_qdata(spec, row_quark());
    void *member = G_STRUCT_MEMBER_P(properties, row->offset);

    if (is_string(row)) {
        const char *text = g_value_get_string(value);
        g_free(*(char **)member);
        *(char **)member = row->type == REGRADE_TYPE_PATH && text && !*text ? NULL : g_strdup(text);
    } else if (row->type == REGRADE_TYPE_DOUBLE) {
        *(double *)member = g_value_get_double(value);
    } else if (row->type == REGRADE_TYPE_BOOLEAN) {
        *(gboolean *)member = g_value_get_boolean(value);
    } else if (row->type == REGRADE_TYPE_ENUM) {
        *(int *)member = g_value_get_enum(value);
    } else if (row->type == REGRADE_TYPE_UINT) {
        *(guint *)member = g_value_get_uint(value);
    } else {
        *(int *)member = g_value_get_int(value);
    }
    properties->changed = TRUE;
    properties->model_changed |= member == &properties->config.model;
    properties->grade_changed |= member == &properties->config.grade_file;
}

void gst_regrade_properties_get(const GstRegradeProperties *properties, GParamSpec *spec,
                                GValue *value)
{
    const RegradeProperty *row = g_param_spec_get_qdata(spec, row_quark());
    const void *member = G_STRUCT_MEMBER_P(properties, row->offset);

    if (is_string(row))
        g_value_set_string(value, *(char *const *)member ? *(char *const *)member : row->unset);
    else if (row->type == REGRADE_TYPE_DOUBLE)
        g_value_set_double(value, *(const double *)member);
    else if (row->type == REGRADE_TYPE_BOOLEAN)
        g_value_set_boolean(value, *(const gboolean *)member);
    else if (row->type == REGRADE_TYPE_ENUM)
        g_value_set_enum(value, *(const int *)member);
    else if (row->type == REGRADE_TYPE_UINT)
        g_value_set_uint(value, *(const guint *)member);
    else
        g_value_set_int(value, *(const int *)member);
}

GstRegradeProperties gst_regrade_properties_take(GstRegradeProperties *properties)
{
    GstRegradeProperties copy = *properties;

    for (const RegradeProperty *row = regrade_properties(); row->name; row++)
        if (is_string(row))
            G_STRUCT_MEMBER(char *, &copy, row->offset) =
                g_strdup(G_STRUCT_MEMBER(char *, properties, row->offset));
    properties->changed = properties->model_changed = properties->grade_changed = FALSE;
    return copy;
}

void gst_regrade_properties_clear(GstRegradeProperties *properties)
{
    for (const RegradeProperty *row = regrade_properties(); row->name; row++)
        if (is_string(row))
            g_free(G_STRUCT_MEMBER(char *, properties, row->offset));
}
