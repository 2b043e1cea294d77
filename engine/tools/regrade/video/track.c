#include "track.h"

#include "error.h"
#include "muxer.h"

#include <libavutil/opt.h>
#include <libswresample/swresample.h>

enum {
    BITS_PER_CHANNEL = 128000,
    USUAL_RATE = 48000,
    MAX_CHANNELS = 64,
    MAX_SUBTITLE_BYTES = 1 << 16
};

#define LARGEST_NUDGE 0.1 /* seconds */

struct Track {
    AVFormatContext *muxer;
    const AVStream *from, *to;
    AVCodecContext *decoder, *encoder; /* NULL for a copy */
    SwrContext *resampler;             /* also holds samples until they fill a frame */
    int64_t next_sample;               /* in the encoder's time base */
    int64_t last_dts;                  /* of a copy, in the output's */
};

gboolean track_is_metadata(const AVFormatContext *file, const AVStream *from)
{
    const AVCodecParameters *codec = from->codecpar;

    return codec->codec_type == AVMEDIA_TYPE_DATA &&
           (codec->codec_tag == MKTAG('t', 'm', 'c', 'd') ||
            (file->nb_chapters && from->discard == AVDISCARD_ALL));
}

char *track_describe(const AVStream *from)
{
    const AVCodecParameters *codec = from->codecpar;
    const char *type = av_get_media_type_string(codec->codec_type);

    return g_strdup_printf("track %d (%s, %s)", from->index, type ? type : "unknown",
                           codec->codec_id ? avcodec_get_name(codec->codec_id)
                                           : av_fourcc2str(codec->codec_tag));
}

/* Lossless audio stays lossless where it can. */
static const char *encoder_name(const Container *container, const AVCodecParameters *from)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(from->codec_id);

    if (codec && from->codec_type == AVMEDIA_TYPE_AUDIO)
        return codec->props & AV_CODEC_PROP_LOSSLESS && container->lossless_audio
                   ? container->lossless_audio
                   : container->lossy_audio;
    return codec && codec->props & AV_CODEC_PROP_TEXT_SUB ? container->subtitles : NULL;
}

static void describe_audio(AVCodecContext *encoder, const AVCodecContext *decoder)
{
    const int channels = decoder->ch_layout.nb_channels;
    const int *rates =
        LIBAV_SUPPORTED(encoder->codec, supported_samplerates, AV_CODEC_CONFIG_SAMPLE_RATE);
    const enum AVSampleFormat *formats =
        LIBAV_SUPPORTED(encoder->codec, sample_fmts, AV_CODEC_CONFIG_SAMPLE_FORMAT);

    while (rates && *rates && *rates != decoder->sample_rate)
        rates++;
    while (formats[1] != AV_SAMPLE_FMT_NONE &&
           av_get_bytes_per_sample(*formats) < av_get_bytes_per_sample(decoder->sample_fmt))
        formats++;
    encoder->sample_rate = !rates || *rates ? decoder->sample_rate : USUAL_RATE;
    encoder->sample_fmt = *formats;
    encoder->time_base = (AVRational){1, encoder->sample_rate};
    /* The default layouts of three and four channels may name other speakers, and force a remix. */
    if (decoder->ch_layout.order != AV_CHANNEL_ORDER_UNSPEC && (channels == 3 || channels == 4))
        av_channel_layout_copy(&encoder->ch_layout, &decoder->ch_layout);
    else
        av_channel_layout_default(&encoder->ch_layout, channels);
    encoder->bit_rate = (int64_t)BITS_PER_CHANNEL * channels;
}

static void describe_subtitles(AVCodecContext *encoder, const AVCodecContext *decoder)
{
    encoder->time_base = AV_TIME_BASE_Q;
    encoder->subtitle_header = (uint8_t *)av_strndup((const char *)decoder->subtitle_header,
                                                     (size_t)decoder->subtitle_header_size);
    encoder->subtitle_header_size = decoder->subtitle_header_size;
}

static gboolean start_conversion(Track *track, const Container *container, GError **error)
{
    const char *name = encoder_name(container, track->from->codecpar);
    const AVCodec *codec = avcodec_find_encoder_by_name(name);

    if (!name)
        return FAIL("a .%s file has no place for it", container->extension);
    if (!codec)
        return FAIL("it needs the encoder %s, which is in %s", name, LIBAV_CODEC_PACKAGE);
    if (!(track->decoder = libav_open_decoder(track->from, error)))
        return FALSE;
    track->encoder = avcodec_alloc_context3(codec);
    track->encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    (codec->type == AVMEDIA_TYPE_AUDIO ? describe_audio : describe_subtitles)(track->encoder,
                                                                              track->decoder);
    return libav_check(avcodec_open2(track->encoder, NULL, NULL), error,
                       "the encoder %s does not take it", name);
}

Track *track_new(const Container *container, AVFormatContext *muxer, const AVStream *from,
                 GError **error)
{
    g_autoptr(Track) track = g_new0(Track, 1);

    *track = (Track){.muxer = muxer, .from = from, .last_dts = AV_NOPTS_VALUE};
    if (container_takes(container, from))
        track->to = muxer_add_copy(muxer, from);
    else if (start_conversion(track, container, error))
        track->to = muxer_add_encoded(muxer, from, track->encoder);
    return track->to ? g_steal_pointer(&track) : NULL;
}

void track_free(Track *track)
{
    if (!track)
        return;
    avcodec_free_context(&track->decoder);
    avcodec_free_context(&track->encoder);
    swr_free(&track->resampler);
    g_free(track);
}

const char *track_encoder(const Track *track)
{
    return track->encoder ? track->encoder->codec->name : NULL;
}

static gboolean check(const Track *track, int result, GError **error)
{
    return libav_check(result, error, "Cannot convert track %d", track->from->index);
}

static gboolean encode_audio(Track *track, const AVFrame *samples, GError **error)
{
    g_autoptr(AVPacket) packet = av_packet_alloc();
    int result = avcodec_send_frame(track->encoder, samples);

    while (result >= 0 && (result = avcodec_receive_packet(track->encoder, packet)) >= 0)
        if (!muxer_write(track->muxer, track->to, packet, track->encoder->time_base, error))
            return FALSE;
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF || check(track, result, error);
}

/* Encodes the whole frames that the resampler holds, and at the end the rest too. */
static gboolean drain_resampler(Track *track, gboolean at_end, GError **error)
{
    const AVCodecContext *encoder = track->encoder;
    const int enough = 2 * encoder->frame_size;    /* the resampler's filter holds some back */
    const uint8_t *no_samples[MAX_CHANNELS] = {0}; /* passing NULL instead would flush */

    while (at_end || swr_get_delay(track->resampler, encoder->sample_rate) >= enough) {
        g_autoptr(AVFrame) samples = av_frame_alloc();
        samples->format = encoder->sample_fmt;
        samples->nb_samples = encoder->frame_size;
        samples->pts = track->next_sample;
        av_channel_layout_copy(&samples->ch_layout, &encoder->ch_layout);
        if (!check(track, av_frame_get_buffer(samples, 0), error))
            return FALSE;
        samples->nb_samples = swr_convert(track->resampler, samples->extended_data,
                                          encoder->frame_size, at_end ? NULL : no_samples, 0);
        if (samples->nb_samples <= 0)
            return check(track, samples->nb_samples, error);
        track->next_sample += samples->nb_samples;
        if (!encode_audio(track, samples, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean start_resampler(Track *track, AVFrame *first, GError **error)
{
    AVCodecContext *encoder = track->encoder;

    if (first->pts != AV_NOPTS_VALUE)
        track->next_sample = av_rescale_q(first->pts, track->from->time_base, encoder->time_base);
    return check(track,
                 swr_alloc_set_opts2(&track->resampler, &encoder->ch_layout, encoder->sample_fmt,
                                     encoder->sample_rate, &first->ch_layout, first->format,
                                     first->sample_rate, 0, NULL),
                 error) &&
           check(track, av_opt_set(track->resampler, "async", "1", 0), error) &&
           check(track, swr_init(track->resampler), error);
}

static gboolean resample(Track *track, AVFrame *samples, GError **error)
{
    const AVRational base = track->from->time_base;
    const int64_t ticks = (int64_t)samples->sample_rate * track->encoder->sample_rate;

    if (!track->resampler && !start_resampler(track, samples, error))
        return FALSE;
    if (samples->ch_layout.nb_channels != track->encoder->ch_layout.nb_channels)
        return FAIL("Cannot convert track %d, as its number of channels changes; .mkv can copy it",
                    track->from->index);
    /* Fills a gap with silence, so that what follows stays with its pictures. */
    if (samples->pts != AV_NOPTS_VALUE)
        swr_next_pts(track->resampler, av_rescale(samples->pts, base.num * ticks, base.den));
    return check(track,
                 swr_convert(track->resampler, NULL, 0, (const uint8_t **)samples->extended_data,
                             samples->nb_samples),
                 error) &&
           drain_resampler(track, FALSE, error);
}

static gboolean convert_audio(Track *track, const AVPacket *packet, GError **error)
{
    g_autoptr(AVFrame) samples = av_frame_alloc();
    int result = avcodec_send_packet(track->decoder, packet);

    while (result >= 0 && (result = avcodec_receive_frame(track->decoder, samples)) >= 0)
        if (!resample(track, samples, error))
            return FALSE;
    if (result == AVERROR_EOF)
        return (!track->resampler || drain_resampler(track, TRUE, error)) &&
               encode_audio(track, NULL, error);
    return result == AVERROR(EAGAIN) || check(track, result, error);
}

static gboolean convert_subtitle(Track *track, AVPacket *packet, GError **error)
{
    g_autoptr(AVPacket) converted = av_packet_alloc();
    AVSubtitle subtitle;
    int decoded = 0;

    if (!check(track, avcodec_decode_subtitle2(track->decoder, &subtitle, &decoded, packet), error))
        return FALSE;
    if (!decoded)
        return TRUE;

    int size = av_new_packet(converted, MAX_SUBTITLE_BYTES);
    if (size >= 0 && subtitle.num_rects)
        size = avcodec_encode_subtitle(track->encoder, converted->data, converted->size, &subtitle);
    avsubtitle_free(&subtitle);
    if (size <= 0)
        return check(track, size, error);
    av_shrink_packet(converted, size);
    converted->pts = converted->dts = packet->pts;
    converted->duration = packet->duration;
    return muxer_write(track->muxer, track->to, converted, track->from->time_base, error);
}

/* Old files have audio packets that share a time, which MP4 forbids. Move them a tick apart. */
static gboolean copy_packet(Track *track, AVPacket *packet, GError **error)
{
    const AVRational base = track->to->time_base;

    av_packet_rescale_ts(packet, track->from->time_base, base);
    if (packet->dts != AV_NOPTS_VALUE && track->last_dts != AV_NOPTS_VALUE &&
        packet->dts <= track->last_dts && track->to->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
        if (((double)track->last_dts - (double)packet->dts) * av_q2d(base) > LARGEST_NUDGE)
            return FAIL(
                "The times of track %d jump back at %.2f s, as where recordings were joined; "
                "ffmpeg -c copy mends that",
                track->from->index, (double)track->last_dts * av_q2d(base));
        packet->pts = packet->dts = track->last_dts + 1;
    }
    track->last_dts = packet->dts;
    return muxer_write(track->muxer, track->to, packet, base, error);
}

gboolean track_write(Track *track, AVPacket *packet, GError **error)
{
    /* A decoder would take an empty packet for the end. */
    if (packet && !packet->size && track->to->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
        return TRUE;
    if (track->encoder && track->encoder->codec_type == AVMEDIA_TYPE_AUDIO)
        return convert_audio(track, packet, error);
    if (!packet || track->to->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return TRUE;
    return (track->encoder ? convert_subtitle : copy_packet)(track, packet, error);
}
