/* The containers that can be written, and what fits in each. */
#pragma once

#include "libav.h"

typedef struct {
    const char *extension, *muxer;
    /* The encoders for tracks that cannot be copied; NULL where there is none. */
    const char *lossy_audio, *lossless_audio, *subtitles;
    gboolean is_quicktime; /* or its descendant, MP4 */
} Container;

/* By the extension. */
const Container *container_for(const char *path, GError **error);

/* Whether a track can be copied in, and whether the container has a place for a rotation. */
gboolean container_takes(const Container *container, const AVStream *track);
gboolean container_takes_codec(const Container *container, enum AVCodecID codec);
gboolean container_takes_rotation(const Container *container);
