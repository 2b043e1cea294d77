/* One of the elements, driven from the calling thread: a picture goes in and a picture comes out.
 */
#pragma once

#include "findings.h"
#include "options.h"
#include "picture.h"

typedef struct Filter Filter;

/* Starts the element, which loads and checks what the properties name. What it reports goes into
 * `findings`, which may be NULL. */
Filter *filter_new(RegradeTask task, const GstStructure *properties, RegradeOrientation orientation,
                   Findings *findings, GError **error);
void filter_free(Filter *filter);

/* Takes any pixel format. The result is in the working format for it. */
AVFrame *filter_process(Filter *filter, const AVFrame *picture, GstClockTime time, GError **error);

/* One picture through an element of its own. */
AVFrame *filter_still(RegradeTask task, const GstStructure *properties,
                      RegradeOrientation orientation, Findings *findings, const AVFrame *picture,
                      GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)
