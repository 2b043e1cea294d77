/* A picture as the simulation sees it: two points in each cell of the thumbnail. */
#pragma once

#include "engine/train/data/photos.h"
#include "kernels/scene/thumbnail.h"
#include "random.h"

/* R, G and B in [0, 1], and a lane to spare. */
typedef float Colour __attribute__((vector_size(16)));

enum { CANVAS_POINTS = 2 * RG_THUMB_CELLS };

typedef struct {
    Colour at[CANVAS_POINTS];
} Canvas;

/* A number for each point. */
typedef float Mask[CANVAS_POINTS];

/* A point's place, from 0 to 1 across the picture. */
static inline float canvas_x(int point)
{
    return ((float)(point % (2 * RG_THUMB)) + 0.5f) / (2 * RG_THUMB);
}

static inline float canvas_y(int point)
{
    const int row = point / (2 * RG_THUMB) * 2 + point % 2;
    return ((float)row + 0.5f) / (2 * RG_THUMB);
}

static inline Colour canvas_cell(const Canvas *canvas, ptrdiff_t cell)
{
    return (canvas->at[2 * cell] + canvas->at[2 * cell + 1]) / 2;
}

static inline float colour_luma(Colour colour)
{
    return rg_luma((const float[]){colour[0], colour[1], colour[2]});
}

static inline Colour colour_clamp(Colour colour)
{
    typedef int32_t Bits __attribute__((vector_size(16)));
    const Colour white = {1, 1, 1, 1};
    const Bits over = colour > white, under = colour < 0;
    return (Colour)(((Bits)colour & ~(over | under)) | ((Bits)white & over));
}

static inline Colour grey(float level)
{
    return (Colour){level, level, level};
}

static inline Colour colour_mix(Colour from, Colour to, float share)
{
    return from + (to - from) * share;
}

Colour any_colour(GRand *rng);

/* sRGB's curve. Its straight foot is why an underexposed picture has too much contrast and colour.
 */
float srgb_to_light(float value);
float srgb_from_light(float light);

/* Smooth noise from -1 to 1, with up to 32 waves along each side. */
void mask_of_noise(Mask mask, int across, int down, GRand *rng);

/* The photo between its pixels. The spare lane has its mask, or zero. */
Colour photo_at(const Photo *photo, float x, float y);

void canvas_fill(Canvas *canvas, const Photo *photo);

/* Fills the canvas from a part of the photo with a random place and shape, whose sides are about
 * `size` of the photo's. */
void canvas_crop(Canvas *canvas, const Photo *photo, float size, GRand *rng);

/* Adds the fine texture that a small photo has lost, and that a thumbnail averages away only after
 * a look has acted on it. `amount` is from 0 to 1. */
void canvas_roughen(Canvas *canvas, float amount, GRand *rng);

/* What a camera or an editor can do to the whole picture, in this order. Zeros change nothing. */
typedef struct {
    float saturation;      /* -1 is grey */
    float crosstalk[3][3]; /* how much of each channel leaks into each */
    float stops[3];        /* exposure and white balance */
    float shoulder;        /* 0 clips highlights, 1 rolls them off */
    float contrast[3];     /* an S curve; -1 to 1 */
    float gamma[3];        /* the logarithm of an exponent */
    float black[3];        /* where black ends up */
    float white[3];        /* how far above 1 white ends up */
} Adjustment;

static inline void add_to_all(float channels[3], float value)
{
    for (int c = 0; c < 3; c++)
        channels[c] += value;
}

/* The gamma of an Adjustment that takes a level `share` of the way to `goal`. */
static inline float gamma_towards(float level, float goal, float share)
{
    return logf(logf(rg_lerp(level, goal, share)) / logf(level));
}

/* Adds a random colour cast that leaves the brightness alone. */
void add_tint(float channels[3], float deviation, GRand *rng);

void canvas_adjust(Canvas *canvas, const Adjustment *adjustment);

/* Multiplies the picture by 1 at the centre and `corner` in the corners. */
void canvas_vignette(Canvas *canvas, float corner, GRand *rng);

typedef struct {
    Colour mean;
    Colour light;    /* the mean of the bright, pale points: a guess at the light's colour */
    float spread;    /* the deviation of the luma */
    float darkest;   /* of the luma, leaving a few outliers out */
    float brightest; /* likewise, of each point's highest channel */
} CanvasLevels;

CanvasLevels canvas_levels(const Canvas *canvas);

/* The root of the mean squared difference. */
float canvas_distance(const Canvas *a, const Canvas *b);
