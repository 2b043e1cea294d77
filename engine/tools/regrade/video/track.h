/* A track other than the video. It is copied if the container takes it. If not, audio and text are
 * converted, and anything else cannot be kept. */
#pragma once

#include "container.h"

typedef struct Track Track;

/* Whether the muxer makes this track anew from the metadata, as it does timecode and chapters. */
gboolean track_is_metadata(const AVFormatContext *file, const AVStream *from);

/* As in "track 2 (subtitle, dvd_subtitle)". */
char *track_describe(const AVStream *from);

Track *track_new(const Container *container, AVFormatContext *muxer, const AVStream *from,
                 GError **error);
void track_free(Track *track);

/* The encoder that converts it, or NULL for a copy. */
const char *track_encoder(const Track *track);

/* A NULL packet ends the track. */
gboolean track_write(Track *track, AVPacket *packet, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Track, track_free)
