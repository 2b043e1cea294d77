/* What a filter did to a file's pictures, measured on a few pixels of each. */
#pragma once

#include "picture.h"
#include "report.h"

/* Sums over the pictures that were changed. */
typedef struct {
    double luma, shadows; /* the second is of those pixels that were darker than their picture */
    double spread;        /* of the luma about each picture's mean */
    double blue, red;     /* colour differences */
    double colour_spread; /* of those, about each picture's mean */
} Tones;

/* Starts as zeros. */
typedef struct {
    guint frames, changed;
    Tones before, after;
} Effect;

/* Both are in one working format. `after` is NULL for a picture that was left as it was. */
void effect_add(Effect *effect, const AVFrame *before, const AVFrame *after);

/* As in "1.8 stops brighter, cooler", for an effect that changed a picture. */
char *effect_describe(const Effect *effect);
JsonObject *effect_to_json(const Effect *effect);
