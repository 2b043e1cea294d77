/* One training example, made on the fly from a photo. */
#pragma once

#include "kernels/heads/heads.h"
#include "looks.h"

enum {
    SAMPLE_PIXELS = 384,
    BLACK_PIXELS = 16, /* the first are black, as bars and fades are */
    WHITE_PIXELS = 8,  /* and the next may be white, as burnt highlights are */
};

typedef struct {
    float x, y;
    float in[3], wanted[3];
} SamplePixel;

typedef struct {
    Canvas given, wanted;
    int label;                    /* lpf: whether it is faulty. cair: its class */
    float weakness;               /* cair: 0 for a look at full strength, 1 at half */
    float noise;                  /* of single pixels, as a deviation */
    bool keeps_white;             /* lpf: whether it has those white pixels */
    int focus_points;             /* lpf: how many points show a face or a person's surround, */
    guint16 focus[CANVAS_POINTS]; /* and which */
    SamplePixel pixels[SAMPLE_PIXELS]; /* where the loss is taken */
} Sample;

static inline bool is_white_pixel(const Sample *sample, int index)
{
    return sample->keeps_white && index >= BLACK_PIXELS && index < BLACK_PIXELS + WHITE_PIXELS;
}

/* Each paints both canvases, and sets the label and the noise. */
void sample_spoil(Sample *sample, const Photo *photo, const GPtrArray *photos, GRand *rng);
void sample_give_look(Sample *sample, const Photo *photo, const GPtrArray *looks, GRand *rng);
/* To cair-video all pairs show one look, and their targets none. A pair that is not `varied` is
 * taken whole, so that a vignette stays in its place. */
void sample_from_pair(Sample *sample, const Photo *pair, RgHeadsKind heads, bool varied,
                      GRand *rng);

/* Picks the pixels, and writes the network's input, with the clutter that real video has:
 * now and then, or most of the time if `cluttered`. */
void sample_finish(Sample *sample, float *features, bool cluttered, GRand *rng);
