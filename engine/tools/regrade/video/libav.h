/* GError and g_autoptr for FFmpeg's libraries, and the differences between their versions. */
#pragma once

#include "picture.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

LIBAV_AUTOPTR(AVCodecContext, avcodec_free_context)
LIBAV_AUTOPTR(AVDictionary, av_dict_free)
LIBAV_AUTOPTR(AVPacket, av_packet_free)

#define LIBAV_CODEC_PACKAGE "libavcodec-extra on Debian and Ubuntu, libavcodec-freeworld on Fedora"
#define NANOSECONDS ((AVRational){1, 1000000000})

/* Whether `result` is a success. If not, the error is the given text and then the cause. */
G_GNUC_PRINTF(3, 4) gboolean libav_check(int result, GError **error, const char *format, ...);

/* Opens a decoder for a track, or names the one that is missing. */
AVCodecContext *libav_open_decoder(const AVStream *track, GError **error);

/* The pixel or sample formats that an encoder takes, ending in -1, or its sample rates, ending in
 * 0. NULL if it does not say. The list is named both ways: as a member and as an AVCodecConfig. */
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)
static inline const void *libav_supported(const AVCodec *encoder, enum AVCodecConfig config)
{
    const void *list = NULL;

    avcodec_get_supported_config(NULL, encoder, config, 0, &list, NULL);
    return list;
}
#define LIBAV_SUPPORTED(encoder, member, config) libav_supported(encoder, config)
#else
#define LIBAV_SUPPORTED(encoder, member, config) ((encoder)->member)
#endif

/* How a player turns the track, or NULL. */
const int32_t *libav_display_matrix(const AVStream *track);

/* Copies what a container says of a track beside its codec: names, flags, rotation and the like. */
void libav_copy_description(AVStream *to, const AVStream *from);

/* Codecs reorder pictures and drop their durations, so these are kept in a table by timestamp. An
 * unknown timestamp has a duration of 0. */
GHashTable *durations_new(void);
void durations_put(GHashTable *durations, int64_t pts, int64_t duration);
int64_t durations_take(GHashTable *durations, int64_t pts);
