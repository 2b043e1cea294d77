/* The elements' GObject properties, made from regrade_properties(). */
#pragma once

#include <gst/gst.h>
#include <regrade.h>

/* The values. The element's own are guarded by its object lock. */
typedef struct {
    RegradeConfig config; /* first, so that the table's offsets hold; owns its strings */
    gboolean post_messages;
    gboolean changed, model_changed, grade_changed; /* since the streaming thread last looked */
} GstRegradeProperties;

/* These properties share one id. Each GParamSpec points to its row of the table. */
enum { GST_REGRADE_PROP_FROM_TABLE = 1, GST_REGRADE_PROP_FIRST_FREE };

void gst_regrade_properties_install(GObjectClass *object_class, RegradeTask task);
void gst_regrade_properties_set(GstRegradeProperties *properties, GParamSpec *spec,
                                const GValue *value);
void gst_regrade_properties_get(const GstRegradeProperties *properties, GParamSpec *spec,
                                GValue *value);

/* A copy to work from without the lock. The changes are marked as seen in the original. */
GstRegradeProperties gst_regrade_properties_take(GstRegradeProperties *properties);
void gst_regrade_properties_clear(GstRegradeProperties *properties);
