/* Made-up pictures, as 8-bit RGBA. */
#pragma once

#include <glib.h>

typedef struct {
    int width, height;
    guint8 (*rgba)[4];
} Picture;

Picture *picture_new(int width, int height);
Picture *picture_copy(const Picture *picture);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

/* Soft patches of muted colour, like a photo out of focus, at `exposure` times a good one's
 * brightness. A seed gives the same scene at every size. */
Picture *scene_new(int width, int height, guint32 seed, double exposure);

/* In shares of the picture's sides. */
typedef struct {
    double left, top, right, bottom;
} Box;

#define WHOLE ((Box){0, 0, 1, 1})

void picture_fill(Picture *picture, Box box, const guint8 rgb[3]);
Picture *picture_scaled(const Picture *picture, double gain);

/* Each channel of each pixel gets its own; the deviation is in levels. */
Picture *picture_with_noise(const Picture *picture, double deviation, guint32 seed);

/* Shrinks the picture into a box on black. */
Picture *picture_boxed(const Picture *picture, Box box);

/* In levels. */
double picture_brightness(const Picture *picture, Box box);

/* The largest difference of any channel's mean. */
double picture_shift(const Picture *a, Box in_a, const Picture *b, Box in_b);

double picture_error(const Picture *a, const Picture *b); /* mean, in levels */
double picture_psnr(const Picture *a, const Picture *b);
