/* The base class of lpfenhance and cairunfilter. */
#pragma once

#include "state.h"

#define GST_TYPE_REGRADE_FILTER gst_regrade_filter_get_type()
GType gst_regrade_filter_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstRegradeFilter, gst_object_unref)

/* Gives a subclass the properties of its task. For properties of its own, it takes ids
 * from GST_REGRADE_PROP_FIRST_FREE, overrides the accessors afterwards, and chains up. */
void gst_regrade_filter_class_add_properties(GstRegradeFilterClass *klass, RegradeTask task);

GST_ELEMENT_REGISTER_DECLARE(lpfenhance);
GST_ELEMENT_REGISTER_DECLARE(cairunfilter);
