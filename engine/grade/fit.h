/* Finds the grade that does to a thumbnail what a network did. */
#pragma once

#include "kernels/pixel/grade.h"

#include <glib.h>

typedef struct RgFitter RgFitter;

RgFitter *rg_fitter_new(void);
void rg_fitter_free(RgFitter *fitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgFitter, rg_fitter_free)

/* Both pictures have a vector for each cell of the thumbnail. The result depends on them alone. */
void rg_fit_grade(RgFitter *fitter, const float *before, const float *after, RgGrade *grade);
