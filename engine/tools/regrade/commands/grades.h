/* Applies a grade outside a stream, and exports it as JSON or as a LUT. */
#pragma once

#include "picture.h"

/* Applies a grade to an RGBA64LE picture, or with REGRADE_VIEW_HEATMAP shows its field. */
gboolean grade_apply(const RegradeGrade *grade, double strength, RegradeView view, AVFrame *picture,
                     GError **error);

/* As JSON, with the named filters if they make its field, and else with the field itself. */
char *grade_to_json(const RegradeGrade *grade, const RegradeFilters *filters);

/* The grade with its field averaged over the picture, which leaves a function of colour alone. */
RegradeGrade grade_global_part(const RegradeGrade *grade);

/* The global part as a 3D LUT in the .cube format. */
char *grade_to_cube(const RegradeGrade *grade, double strength, GError **error);
