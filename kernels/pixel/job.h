/* What the render is asked to do. */
#pragma once

#include "../denoise/job.h"
#include "grade.h"
#include "layout.h"

typedef enum { RG_VIEW_OUTPUT, RG_VIEW_SPLIT, RG_VIEW_HEATMAP } RgView;

/* A grade and its place on the frame. */
typedef struct {
    RgGrade grade;
    /* The field's extent along x and y, about the centre: 1 when it spans the frame, more when it
     * spans only the picture between black bars, and 0 when its centre serves everywhere. */
    float zoom[2];
} RgPlacedGrade;

typedef struct {
    RgFrame in;
    RgPlanes out; /* may be the same as in.planes */
    const RgPlacedGrade *placed;
    float strength;
    unsigned stages;
    RgView view;
    RgDenoise denoise;
} RgRenderJob;
