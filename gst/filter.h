/* The base class of lpfenhance and cairunfilter. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <regrade.h>

GST_DEBUG_CATEGORY_EXTERN(gst_regrade_debug);
#define GST_CAT_DEFAULT gst_regrade_debug

#define GST_TYPE_REGRADE_FILTER gst_regrade_filter_get_type()
G_DECLARE_DERIVABLE_TYPE(GstRegradeFilter, gst_regrade_filter, GST, REGRADE_FILTER,
                         GstBaseTransform)

struct _GstRegradeFilterClass {
    GstBaseTransformClass parent_class;

    RegradeTask task;
    /* Optional. Called from the streaming thread for each frame, and with NULL on stopping. */
    void (*report)(GstRegradeFilter *filter, const RegradeReport *report);
};

#define GST_REGRADE_LIVE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

/* For a subclass's properties. Between these two calls the settings may be read and changed; they
 * own their texts. A change takes effect on the next frame. */
RegradeSettings *gst_regrade_filter_lock_settings(GstRegradeFilter *filter);
void gst_regrade_filter_unlock_settings(GstRegradeFilter *filter, gboolean changed);

GST_ELEMENT_REGISTER_DECLARE(lpfenhance);
GST_ELEMENT_REGISTER_DECLARE(cairunfilter);
