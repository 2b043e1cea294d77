/* Makes pipelines, and says what to install if an element is missing. */
#pragma once

#include <gst/gst.h>

/* The Debian package that has the element, or NULL if the element is installed. */
const char *missing_package(const char *element);

/* `description` is a constant: whatever comes from the user is set as a property afterwards. */
GstElement *pipeline_new(const char *description, GError **error);
