/* Photos, held small in memory. */
#pragma once

#include "engine/cpu/workers.h"
#include "folders.h"

#include <math.h>

typedef struct Photo {
    int width, height;
    guint8 (*rgbx)[4];    /* the fourth byte is the mask, if there is one */
    bool has_mask;        /* which is 128 on a person and 255 on a face */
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

static inline const Photo *any_photo(const GPtrArray *photos, GRand *rng)
{
    return photos->pdata[g_rand_int_range(rng, 0, (gint32)photos->len)];
}

typedef struct {
    GPtrArray *training, *validation; /* of Photo */
} PhotoSet;

/* Loads the JPEG and PNG files in and below `folder`, and sets every twentieth aside for
 * validation. Those below `as_is`, which may be NULL, are marked so. `masks`, or NULL, is a folder
 * in which a photo may have a PNG of the same relative path. */
PhotoSet *photo_set_load(const char *folder, const char *as_is, const char *masks, int short_side,
                         RgWorkers *workers, GError **error);
/* Likewise for the folder's "input", each with the file in "target" that has the same stem. */
PhotoSet *photo_set_load_pairs(const char *folder, int short_side, RgWorkers *workers,
                               GError **error);
void photo_set_free(PhotoSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhotoSet, photo_set_free)
