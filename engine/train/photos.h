/* Photos, held small in memory. */
#pragma once

#include "engine/workers.h"

#include <stdbool.h>

typedef struct {
    int width, height;
    guint8 (*rgbx)[4];
    bool as_is; /* right as it is: a training target may not improve on it */
} Photo;

/* Reads a picture, upright, and shrinks it until its short side is at most `short_side`. */
Photo *photo_load(const char *path, int short_side, GError **error);
void photo_free(Photo *photo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Photo, photo_free)

/* The paths of a folder's entries, sorted, without the hidden ones. */
GPtrArray *folder_list(const char *folder, GError **error);
bool has_extension(const char *path, const char *extension);

typedef struct {
    GPtrArray *training, *validation; /* of Photo */
} PhotoSet;

/* Loads the JPEG and PNG files in and below `folder`, and sets every twentieth aside for
 * validation. Those below `as_is`, which may be NULL, are marked so. */
PhotoSet *photo_set_load(const char *folder, const char *as_is, RgWorkers *workers, GError **error);
void photo_set_free(PhotoSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhotoSet, photo_set_free)
