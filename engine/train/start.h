/* The model that a run starts from. */
#pragma once

#include "options.h"
#include "simulate/looks.h"

/* `looks` may be NULL. */
RegradeModel *first_model(const Options *options, const GPtrArray *looks, GError **error);

/* Holds at zero the layers, and lpf-video's filters, that the options leave out. */
gboolean leave_out(Optimiser *optimiser, const Options *options, GError **error);
