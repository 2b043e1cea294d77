/* How alike two pictures are. */
#pragma once

#include "picture.h"

typedef enum {
    METRIC_PSNR,    /* dB, over all of R'G'B'; infinite for equal pictures */
    METRIC_SSIM,    /* Wang et al. 2004, averaged over the channels; NaN under 11 pixels a side */
    METRIC_MS_SSIM, /* Wang et al. 2003, likewise; NaN under 161 */
    METRIC_DELTA_E, /* the mean CIEDE2000, taking the pictures for sRGB */
    METRIC_COUNT,
} Metric;

/* For RGB24, RGBA or RGBA64LE pictures of one size. Alpha is ignored. */
void metrics_measure(const AVFrame *a, const AVFrame *b, double scores[METRIC_COUNT]);
