/* Examples for the video models from pairs of photos, and for lpf-video from looks. */
#pragma once

#include "kernels/analysis.h"
#include "sample.h"

/* Each paints both canvases, and sets the label and the noise. To cair-video all pairs show one
 * look, and their targets none. */
void sample_from_pair(Sample *sample, const Photo *pair, RgHeadsKind heads, GRand *rng);
/* To lpf-video a look is a fault like any other. */
void sample_look_as_fault(Sample *sample, const Photo *photo, const GPtrArray *looks, GRand *rng);
