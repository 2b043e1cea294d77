#include "properties.h"

enum {
    PROP_BACKEND = 1,
    PROP_DEVICE,
    PROP_MODEL,
    PROP_MODE,
    PROP_GRADE_FILE,
    PROP_STRENGTH,
    PROP_SMOOTHING,
    PROP_INTERVAL,
    PROP_HOLD,
    PROP_THREADS,
    PROP_VIEW,
    PROP_POST_MESSAGES,
    PROPERTY_COUNT,
};

#define BEFORE_START (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)

static const GEnumValue backends[] = {
    {REGRADE_BACKEND_AUTO,
     "CUDA for CUDA memory, frames larger than 1440p and the papers' networks, else the CPU",
     "auto"},
    {REGRADE_BACKEND_CPU, "The CPU", "cpu"},
    {REGRADE_BACKEND_CUDA, "An NVIDIA GPU", "cuda"},
    {0},
};

static const GEnumValue modes[] = {
    {REGRADE_MODE_GRADE, "A thumbnail, from which comes a smoothed grade", "grade"},
    {REGRADE_MODE_FULL, "The whole frame; for the papers' networks only", "full"},
    {0},
};

static const GEnumValue views[] = {
    {REGRADE_VIEW_OUTPUT, "The result", "output"},
    {REGRADE_VIEW_SPLIT, "The input on the left, the result on the right", "split"},
    {REGRADE_VIEW_HEATMAP, "Red where local filters brighten, blue where they darken", "heatmap"},
    {0},
};

static GType register_enum(const char *name, const GEnumValue *values)
{
    const GType type = g_enum_register_static(name, values);
    gst_type_mark_as_plugin_api(type, 0);
    return type;
}

void gst_regrade_properties_install(GObjectClass *object_class)
{
    const RegradeSettings usual = REGRADE_SETTINGS_DEFAULT;
    GParamSpec *specs[PROPERTY_COUNT] = {
        [PROP_BACKEND] = g_param_spec_enum("backend", "Back end", "Where the work is done",
                                           register_enum("GstRegradeBackend", backends),
                                           REGRADE_BACKEND_AUTO, BEFORE_START),
        [PROP_DEVICE] =
            g_param_spec_int("device", "Device", "The CUDA device to use; -1 follows the pipeline",
                             -1, G_MAXINT, -1, BEFORE_START),
        [PROP_MODEL] = g_param_spec_string("model", "Model",
                                           "The path of a model file; unset for the built-in model",
                                           NULL, GST_REGRADE_LIVE),
        [PROP_MODE] = g_param_spec_enum("mode", "Mode", "What the network runs on",
                                        register_enum("GstRegradeMode", modes), (int)usual.mode,
                                        GST_REGRADE_LIVE),
        [PROP_GRADE_FILE] =
            g_param_spec_string("grade-file", "Grade file",
                                "The path of a saved grade, to apply in place of the network's",
                                NULL, GST_REGRADE_LIVE),
        [PROP_STRENGTH] = g_param_spec_double(
            "strength", "Strength",
            "How much of the correction to apply; 0 passes frames through untouched", 0, 1,
            usual.strength, GST_REGRADE_LIVE | GST_PARAM_CONTROLLABLE),
        [PROP_SMOOTHING] = g_param_spec_double(
            "smoothing", "Smoothing",
            "Seconds for the correction to adapt within a scene; 0 treats each frame alone", 0,
            3600, usual.smoothing, GST_REGRADE_LIVE),
        [PROP_INTERVAL] = g_param_spec_uint(
            "interval", "Interval",
            "Run the network every so many frames, and at cuts; 0 for five times a second", 0,
            G_MAXINT, usual.interval, GST_REGRADE_LIVE),
        [PROP_HOLD] = g_param_spec_boolean("hold", "Hold",
                                           "Keep the present correction, whatever the picture does",
                                           usual.hold, GST_REGRADE_LIVE | GST_PARAM_CONTROLLABLE),
        [PROP_THREADS] = g_param_spec_uint(
            "threads", "Threads",
            "The most threads to use, the streaming thread included; 0 goes by the frame size", 0,
            G_MAXINT, usual.threads, GST_REGRADE_LIVE),
        [PROP_VIEW] = g_param_spec_enum("view", "View", "What to show",
                                        register_enum("GstRegradeView", views), (int)usual.view,
                                        GST_REGRADE_LIVE),
        [PROP_POST_MESSAGES] = g_param_spec_boolean(
            "post-messages", "Post messages",
            "Post the grade, cuts and the detected look on the bus whenever the network has run",
            FALSE, GST_REGRADE_LIVE),
    };

    g_object_class_install_properties(object_class, PROPERTY_COUNT, specs);
}

RegradeSettings gst_regrade_settings_copy(const RegradeSettings *settings)
{
    RegradeSettings copy = *settings;

    copy.look = g_strdup(copy.look);
    copy.look_hint = g_strdup(copy.look_hint);
    return copy;
}

void gst_regrade_settings_clear(RegradeSettings *settings)
{
    g_free((char *)settings->look);
    g_free((char *)settings->look_hint);
}

void gst_regrade_properties_init(GstRegradeProperties *properties)
{
    *properties = (GstRegradeProperties){.device = -1, .settings = REGRADE_SETTINGS_DEFAULT};
}

void gst_regrade_properties_clear(GstRegradeProperties *properties)
{
    g_free(properties->model);
    g_free(properties->grade_file);
    gst_regrade_settings_clear(&properties->settings);
}

static void set_path(char **path, const GValue *value)
{
    g_free(*path);
    *path = g_strcmp0(g_value_get_string(value), "") ? g_value_dup_string(value) : NULL;
}

gboolean gst_regrade_properties_set(GstRegradeProperties *properties, guint id, const GValue *value)
{
    RegradeSettings *settings = &properties->settings;

    switch (id) {
    case PROP_BACKEND:
        properties->backend = (RegradeBackend)g_value_get_enum(value);
        break;
    case PROP_DEVICE:
        properties->device = g_value_get_int(value);
        break;
    case PROP_MODEL:
        set_path(&properties->model, value);
        properties->model_changed = TRUE;
        break;
    case PROP_MODE:
        settings->mode = (RegradeMode)g_value_get_enum(value);
        break;
    case PROP_GRADE_FILE:
        set_path(&properties->grade_file, value);
        properties->grade_changed = TRUE;
        break;
    case PROP_STRENGTH:
        settings->strength = g_value_get_double(value);
        break;
    case PROP_SMOOTHING:
        settings->smoothing = g_value_get_double(value);
        break;
    case PROP_INTERVAL:
        settings->interval = g_value_get_uint(value);
        break;
    case PROP_HOLD:
        settings->hold = g_value_get_boolean(value);
        break;
    case PROP_THREADS:
        settings->threads = g_value_get_uint(value);
        break;
    case PROP_VIEW:
        settings->view = (RegradeView)g_value_get_enum(value);
        break;
    case PROP_POST_MESSAGES:
        properties->post_messages = g_value_get_boolean(value);
        break;
    default:
        return FALSE;
    }
    return properties->settings_changed = TRUE;
}

gboolean gst_regrade_properties_get(const GstRegradeProperties *properties, guint id, GValue *value)
{
    const RegradeSettings *settings = &properties->settings;

    switch (id) {
    case PROP_BACKEND:
        g_value_set_enum(value, (int)properties->backend);
        break;
    case PROP_DEVICE:
        g_value_set_int(value, properties->device);
        break;
    case PROP_MODEL:
        g_value_set_string(value, properties->model);
        break;
    case PROP_MODE:
        g_value_set_enum(value, (int)settings->mode);
        break;
    case PROP_GRADE_FILE:
        g_value_set_string(value, properties->grade_file);
        break;
    case PROP_STRENGTH:
        g_value_set_double(value, settings->strength);
        break;
    case PROP_SMOOTHING:
        g_value_set_double(value, settings->smoothing);
        break;
    case PROP_INTERVAL:
        g_value_set_uint(value, settings->interval);
        break;
    case PROP_HOLD:
        g_value_set_boolean(value, settings->hold);
        break;
    case PROP_THREADS:
        g_value_set_uint(value, settings->threads);
        break;
    case PROP_VIEW:
        g_value_set_enum(value, (int)settings->view);
        break;
    case PROP_POST_MESSAGES:
        g_value_set_boolean(value, properties->post_messages);
        break;
    default:
        return FALSE;
    }
    return TRUE;
}

GstRegradeProperties gst_regrade_properties_take(GstRegradeProperties *properties)
{
    GstRegradeProperties copy = *properties;

    copy.model = g_strdup(copy.model);
    copy.grade_file = g_strdup(copy.grade_file);
    copy.settings = gst_regrade_settings_copy(&copy.settings);
    properties->model_changed = properties->grade_changed = properties->settings_changed = FALSE;
    return copy;
}
