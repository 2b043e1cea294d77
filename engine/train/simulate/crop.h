/* One example for an image-to-image network: a square input and its target, with a vector for each
 * pixel. */
#pragma once

#include "kernels/layers/vector.h"
#include "looks.h"

typedef struct {
    int side; /* of the target */
    /* DeepLPF's filters span the picture, so it is shown all of it, and only ever mirrored. CAIR is
     * shown a part at full size, which may be turned too. */
    bool whole;
    bool raw; /* the input is a dim, noisy Bayer mosaic: R, G, G and B at half the size */
} CropPlan;

/* The input is a pair's own, or the photo with one of `looks`, or else the photo. */
void crop_make(float *input, float *target, const CropPlan *plan, const Photo *photo,
               const GPtrArray *looks, GRand *rng);

/* An input, or a picture of the target's size, to look at. */
Photo *crop_show(const float *vectors, int side, bool raw);
