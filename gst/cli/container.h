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

/* A muxer with no file yet. */
AVFormatContext *container_new_muxer(const Container *container);

/* Whether a track can be copied in, and whether the container has a place for a rotation. */
gboolean container_takes(const Container *container, const AVStream *track);
gboolean container_takes_codec(const Container *container, enum AVCodecID codec);
gboolean container_takes_rotation(const Container *container);

/* Adds a track for the packets of `from`, as they are. */
AVStream *container_add_copy(AVFormatContext *muxer, const AVStream *from);

/* Adds a track for the packets of an open encoder, described like `from`. */
AVStream *container_add_encoded(AVFormatContext *muxer, const AVStream *from,
                                const AVCodecContext *encoder);

/* Copies the file's tags and chapters. */
void container_copy_metadata(const Container *container, AVFormatContext *muxer,
                             const AVFormatContext *from);

/* Writes a packet whose times are in `base`. */
gboolean container_write(AVFormatContext *muxer, const AVStream *track, AVPacket *packet,
                         AVRational base, GError **error);
