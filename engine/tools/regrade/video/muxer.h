/* Writes tracks, tags and packets into a container. */
#pragma once

#include "libav.h"

/* A muxer with no file yet, by FFmpeg's name for its format. */
AVFormatContext *muxer_new(const char *format);

/* Adds a track for the packets of `from`, as they are. */
AVStream *muxer_add_copy(AVFormatContext *muxer, const AVStream *from);

/* Adds a track for the packets of an open encoder, described like `from`. */
AVStream *muxer_add_encoded(AVFormatContext *muxer, const AVStream *from,
                            const AVCodecContext *encoder);

/* Copies the file's tags and chapters. */
void muxer_copy_metadata(AVFormatContext *muxer, const AVFormatContext *from);

/* Writes a packet whose times are in `base`. */
gboolean muxer_write(AVFormatContext *muxer, const AVStream *track, AVPacket *packet,
                     AVRational base, GError **error);
