#include "libav.h"

#include "error.h"

#define SIDE_DATA_IN_PARAMETERS (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100))

gboolean libav_check(int result, GError **error, const char *format, ...)
{
    va_list arguments;

    if (result >= 0)
        return TRUE;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep_going(error) && FAIL("%s: %s", what, av_err2str(result));
}

AVCodecContext *libav_open_decoder(const AVStream *track, GError **error)
{
    const char *name = avcodec_get_name(track->codecpar->codec_id);
    /* FFmpeg's own VP8 and VP9 decoders leave out the alpha that WebM keeps beside the colour. */
    const AVCodec *codec =
        av_dict_get(track->metadata, "alpha_mode", NULL, 0) && g_str_has_prefix(name, "vp")
            ? avcodec_find_decoder_by_name(g_str_equal(name, "vp8") ? "libvpx" : "libvpx-vp9")
            : avcodec_find_decoder(track->codecpar->codec_id);

    if (!codec)
        return FAIL_NULL(
            "There is no decoder for track %d (%s); FFmpeg's fullest set is in %s", track->index,
            track->codecpar->codec_id ? name : av_fourcc2str(track->codecpar->codec_tag),
            LIBAV_CODEC_PACKAGE);
    g_autoptr(AVCodecContext) decoder = avcodec_alloc_context3(codec);
    avcodec_parameters_to_context(decoder, track->codecpar);
    decoder->pkt_timebase = track->time_base;
    decoder->thread_count = 0;
    return libav_check(avcodec_open2(decoder, codec, NULL), error, "Cannot start the %s decoder",
                       name)
               ? g_steal_pointer(&decoder)
               : NULL;
}

#if SIDE_DATA_IN_PARAMETERS
#define SIDE_DATA(track) ((track)->codecpar->coded_side_data)
#define SIDE_DATA_COUNT(track) ((track)->codecpar->nb_coded_side_data)
#else
#define SIDE_DATA(track) ((track)->side_data)
#define SIDE_DATA_COUNT(track) ((track)->nb_side_data)
#endif

const int32_t *libav_display_matrix(const AVStream *track)
{
    for (int i = 0; i < SIDE_DATA_COUNT(track); i++)
        if (SIDE_DATA(track)[i].type == AV_PKT_DATA_DISPLAYMATRIX)
            return (const int32_t *)SIDE_DATA(track)[i].data;
    return NULL;
}

void libav_copy_description(AVStream *to, const AVStream *from)
{
    to->disposition = from->disposition;
    to->sample_aspect_ratio = from->sample_aspect_ratio;
    to->avg_frame_rate = from->avg_frame_rate;
    av_dict_copy(&to->metadata, from->metadata, 0);
    for (int i = 0; i < SIDE_DATA_COUNT(from); i++) {
        const AVPacketSideData *side = &SIDE_DATA(from)[i];
        void *copy = av_memdup(side->data, side->size);
#if SIDE_DATA_IN_PARAMETERS
        av_packet_side_data_add(&SIDE_DATA(to), &SIDE_DATA_COUNT(to), side->type, copy, side->size,
                                0);
#else
        av_stream_add_side_data(to, side->type, copy, side->size);
#endif
    }
}

GHashTable *durations_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void durations_put(GHashTable *durations, int64_t pts, int64_t duration)
{
    g_hash_table_insert(durations, g_memdup2(&pts, sizeof pts), GSIZE_TO_POINTER(MAX(duration, 0)));
}

int64_t durations_take(GHashTable *durations, int64_t pts)
{
    const gsize duration = GPOINTER_TO_SIZE(g_hash_table_lookup(durations, &pts));

    g_hash_table_remove(durations, &pts);
    return (int64_t)duration;
}
