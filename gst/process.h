/* The work on each buffer: analyse it, choose where the result goes, and render. */
#pragma once

#include "state.h"

GstFlowReturn gst_regrade_generate_output(GstBaseTransform *base, GstBuffer **out);
