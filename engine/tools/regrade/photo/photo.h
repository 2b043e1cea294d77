/* Photos, which libvips reads and writes. */
#pragma once

#include "files.h"
#include "picture.h"

/* By the extension. */
gboolean is_photo(const char *path);

typedef struct {
    GBytes *file;
    struct _VipsImage *image;
    AVFrame *picture; /* RGB24, RGBA or RGBA64LE, as stored and not yet upright */
    RegradeOrientation orientation;
} Photo;

Photo *photo_load(const char *path, GError **error);
void photo_free(Photo *photo);

/* Writes other pixels, in the format of the photo's own, with its channels and metadata. */
gboolean photo_save(const Photo *photo, const AVFrame *pixels, const Output *output,
                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Photo, photo_free)
