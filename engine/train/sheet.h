/* The contact sheet: a column for each example, with before, after and target from the top down. */
#pragma once

#include "engine/model/model.h"
#include "simulate/sample.h"

/* Adds three of Photo to the array. "After" is what an element would show. */
gboolean sheet_add_sample(GPtrArray *photos, RegradeModel *model, const Sample *sample,
                          GError **error);

/* The photos are of one size. The PNG file appears whole or not at all. */
gboolean sheet_save(const GPtrArray *photos, const char *path, GError **error);
