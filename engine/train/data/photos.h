/* Photos, held small in memory. */
#pragma once

#include "engine/cpu/workers.h"
#include "folders.h"

#include <math.h>
#include <stdbool.h>

typedef struct Photo {
    int width, height;
    guint8 (*rgbx)[4];
    bool as_is;           /* right as it is: a training target may not improve on it */
    struct Photo *target; /* of a pair: what this should become, at the same size */
} Photo;

Photo *photo_new(int width, int height);

/* From [0, 1] to a byte. */
static inline guint8 photo_level(float value)
{
    return value > 0 ? (guint8)lrintf(255 * MIN(value, 1)) : 0;
}

/* Reads a picture, upright, and shrinks it until its short side is at most `short_side`. */
Photo *photo_load(const char *path, int short_side, GError **error);
void photo_free(Photo *photo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Photo, photo_free)

typedef struct {
    GPtrArray *training, *validation; /* of Photo */
} PhotoSet;

/* Loads the JPEG and PNG files in and below `folder`, and sets every twentieth aside for
 * validation. Those below `as_is`, which may be NULL, are marked so. */
PhotoSet *photo_set_load(const char *folder, const char *as_is, int short_side, RgWorkers *workers,
                         GError **error);
/* Likewise for the folder's "input", each with the file in "target" that has the same stem. */
PhotoSet *photo_set_load_pairs(const char *folder, int short_side, RgWorkers *workers,
                               GError **error);
void photo_set_free(PhotoSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhotoSet, photo_set_free)
