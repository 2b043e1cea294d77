/* A picture of what a grade does, after the figures of the DeepLPF paper. */
#pragma once

#include "findings.h"
#include "picture.h"

/* A PNG with the two pictures, the curves, and a heat map of the field and of each named filter. */
GBytes *figure_draw(const AVFrame *before, const AVFrame *after, RegradeOrientation orientation,
                    const Findings *findings, GError **error);
