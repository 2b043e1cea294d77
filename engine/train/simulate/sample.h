/* One training example, made on the fly from a photo. */
#pragma once

#include "kernels/heads/heads.h"
#include "looks.h"

enum { SAMPLE_PIXELS = 384, BLACK_PIXELS = 16 /* the first are black, as bars and fades are */ };

typedef struct {
    float x, y;
    float in[3], wanted[3];
} SamplePixel;

typedef struct {
    Canvas given, wanted;
    int label;                         /* lpf: whether it is faulty. cair: its class */
    float weakness;                    /* cair: 0 for a look at full strength, 1 at half */
    float noise;                       /* of single pixels, as a deviation */
    SamplePixel pixels[SAMPLE_PIXELS]; /* where the loss is taken */
} Sample;

/* Each paints both canvases, and sets the label and the noise. */
void sample_spoil(Sample *sample, const Photo *photo, GRand *rng);
void sample_give_look(Sample *sample, const Photo *photo, const GPtrArray *looks, GRand *rng);
/* To cair-video all pairs show one look, and their targets none. */
void sample_from_pair(Sample *sample, const Photo *pair, RgHeadsKind heads, GRand *rng);

/* Picks the pixels, and writes the network's input, with the clutter that real video has:
 * now and then, or most of the time if `cluttered`. */
void sample_finish(Sample *sample, float *features, bool cluttered, GRand *rng);

/* Good footage that everyday photos have too little of. */
void scene_at_night(Canvas *canvas, GRand *rng);
void scene_in_high_key(Canvas *canvas, GRand *rng);
void scene_with_backdrop(Canvas *canvas, GRand *rng); /* a subject before a plain wall or table */
void scene_under_sky(Canvas *canvas, GRand *rng);
void scene_made_plain(Canvas *canvas, GRand *rng); /* a wall, a road or fog */
