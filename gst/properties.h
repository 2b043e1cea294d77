/* The properties that both elements have. */
#pragma once

#include "filter.h"

/* For settings that own their texts. */
RegradeSettings gst_regrade_settings_copy(const RegradeSettings *settings);
void gst_regrade_settings_clear(RegradeSettings *settings);

/* Guarded by the object lock. */
typedef struct {
    RegradeBackend backend;
    int device;
    char *model, *grade_file;
    RegradeSettings settings;
    gboolean post_messages;
    gboolean model_changed, grade_changed,
        settings_changed; /* since the streaming thread last looked */
} GstRegradeProperties;

void gst_regrade_properties_install(GObjectClass *object_class);
void gst_regrade_properties_init(GstRegradeProperties *properties);
void gst_regrade_properties_clear(GstRegradeProperties *properties);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GstRegradeProperties, gst_regrade_properties_clear)

/* Each is false if there is no such property. */
gboolean gst_regrade_properties_set(GstRegradeProperties *properties, guint id,
                                    const GValue *value);
gboolean gst_regrade_properties_get(const GstRegradeProperties *properties, guint id,
                                    GValue *value);

/* A copy to work from without the lock. The changes are marked as seen in the original. */
GstRegradeProperties gst_regrade_properties_take(GstRegradeProperties *properties);
