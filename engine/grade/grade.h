/* Between the grades and filters that users see and those of the kernels. */
#pragma once

#include "engine/regrade.h"
#include "kernels/heads/heads.h"
#include "kernels/pixel/job.h"

/* A copy that spans the whole frame, if all its numbers are sane. */
RgPlacedGrade *rg_grade_place(const RegradeGrade *grade, GError **error);

RegradeFilters rg_filters_from(const RgNamedFilters *named);

/* Reads the JSON of a grade file. */
gboolean rg_grade_parse(RegradeGrade *grade, const char *text, gsize length, GError **error);
