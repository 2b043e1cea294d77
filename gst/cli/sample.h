#pragma once

#include "filter.h"

/* The properties with which to run a video: for unfilter, with the hint that sampling it gives. */
GstStructure *sample_clip(RegradeTask task, const GstStructure *properties, const char *path,
                          GError **error);
