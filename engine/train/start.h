/* The model that a run starts from. */
#pragma once

#include "looks.h"
#include "options.h"

/* `looks` may be NULL. */
RegradeModel *first_model(const Options *options, const GPtrArray *looks, GError **error);

/* Holds at zero the layers, and lpf-video's filters, that the run is to do without. */
gboolean leave_out(Optimiser *optimiser, const Options *options, GError **error);
