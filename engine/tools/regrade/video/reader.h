/* The pictures of a video file, in order. A file that is cut short or damaged is an error. */
#pragma once

#include "libav.h"

/* Takes a packet of a track other than the video. */
typedef gboolean PacketSink(AVPacket *packet, void *data, GError **error);

typedef struct {
    AVFormatContext *file;
    AVStream *video;
    AVCodecContext *decoder;
    RegradeOrientation orientation;
    AVRational rate;  /* nominal frames per second */
    PacketSink *sink; /* may be set, with its data */
    void *sink_data;

    guint frames;                               /* so far */
    gint64 time;                                /* of the latest, in nanoseconds from the first */
    int64_t first_pts, last_pts, last_duration; /* in the video's time base */

    GHashTable *durations; /* of the packets in the decoder, by timestamp */
    double seen_until;     /* seconds, over all tracks */
} Reader;

Reader *reader_open(const char *path, GError **error);
void reader_free(Reader *reader);

/* Sets `picture` to the next one, or to NULL after the last. */
gboolean reader_next(Reader *reader, AVFrame **picture, GError **error);

/* How much has been read, from 0 to 1. */
double reader_share(const Reader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)
