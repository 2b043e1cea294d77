/* The render in double precision, sample by sample, and random jobs to check the kernels with.
 * Plain C, so that it also runs where there is no GLib. */
#pragma once

#include "kernels/pixel/job.h"

/* The state of erand48(). */
typedef struct {
    unsigned short state[3];
} Dice;

double roll(Dice *dice, double low, double high);

void random_grade(Dice *dice, RgGrade *grade);

/* A frame of random bytes, with random padding after each row. Each plane is its own allocation and
 * ends with its last row, so that a sanitizer sees any overrun. */
RgFrame random_frame(Dice *dice, RgLayoutName name, int width, int height, bool limited, double red,
                     double blue);
RgFrame frame_copy(const RgFrame *frame);
void frame_free(RgFrame *frame);
/* Dark grey, with noise of up to so much of the whole range each way. */
void frame_fill_with_noise(Dice *dice, const RgFrame *frame, double noise);
int frames_distance(const RgFrame *a, const RgFrame *b); /* the largest, in code values */
bool frames_equal(const RgFrame *a, const RgFrame *b);

/* The farthest that a sample of `out` is from the exact result, in code values; or INFINITY if a
 * byte that is no sample differs from the input's. */
double render_error(const RgFrame *in, const RgFrame *out, const RgPlacedGrade *placed,
                    double strength);
