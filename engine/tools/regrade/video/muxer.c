#include "muxer.h"

#include <libavutil/opt.h>

AVFormatContext *muxer_new(const char *format)
{
    AVFormatContext *muxer = NULL;

    if (avformat_alloc_output_context2(&muxer, NULL, format, NULL) < 0)
        g_error("libavformat was built without its %s muxer", format);
    /* Else MP4 drops the description of stereo and spherical video. */
    muxer->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    return muxer;
}

/* Matroska keeps cover art as an attachment, which its demuxer shows as a picture. */
static void attach(AVStream *track, const AVPacket *picture)
{
    const gboolean is_png = track->codecpar->codec_id == AV_CODEC_ID_PNG;

    track->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    av_free(track->codecpar->extradata);
    track->codecpar->extradata = av_memdup(picture->data, (size_t)picture->size);
    track->codecpar->extradata_size = picture->size;
    av_dict_set(&track->metadata, "filename", is_png ? "cover.png" : "cover.jpg",
                AV_DICT_DONT_OVERWRITE);
    av_dict_set(&track->metadata, "mimetype", is_png ? "image/png" : "image/jpeg",
                AV_DICT_DONT_OVERWRITE);
}

AVStream *muxer_add_copy(AVFormatContext *muxer, const AVStream *from)
{
    AVStream *track = avformat_new_stream(muxer, NULL);

    avcodec_parameters_copy(track->codecpar, from->codecpar);
    /* Each container has its own tag for a codec, but a data track is known by nothing else. */
    if (track->codecpar->codec_type != AVMEDIA_TYPE_DATA)
        track->codecpar->codec_tag = 0;
    track->time_base = from->time_base;
    libav_copy_description(track, from);
    if (from->disposition & AV_DISPOSITION_ATTACHED_PIC &&
        g_str_equal(muxer->oformat->name, "matroska"))
        attach(track, &from->attached_pic);
    return track;
}

AVStream *muxer_add_encoded(AVFormatContext *muxer, const AVStream *from,
                            const AVCodecContext *encoder)
{
    static const char *const stale[] = {"encoder", "BPS", "NUMBER_OF_BYTES", "_STATISTICS_"};
    AVStream *track = avformat_new_stream(muxer, NULL);

    avcodec_parameters_from_context(track->codecpar, encoder);
    /* Apple's players take HEVC under this tag alone. */
    if (encoder->codec_id == AV_CODEC_ID_HEVC && !g_str_equal(muxer->oformat->name, "matroska"))
        track->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    track->time_base = encoder->time_base;
    libav_copy_description(track, from);
    for (gsize i = 0; i < G_N_ELEMENTS(stale); i++)
        while (av_dict_get(track->metadata, stale[i], NULL, AV_DICT_IGNORE_SUFFIX))
            av_dict_set(&track->metadata, stale[i], NULL, AV_DICT_IGNORE_SUFFIX);
    return track;
}

/* Whether both MP4 and MOV have an atom of their own for each tag. */
static gboolean has_only_classic_tags(const AVDictionary *tags)
{
    static const char *const classic[] = {"title",     "artist",        "album",    "date",
                                          "comment",   "genre",         "location", "location-eng",
                                          "copyright", "creation_time", "timecode", NULL};

    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        g_autofree char *key = g_ascii_strdown(tag->key, -1);
        if (!g_strv_contains(classic, key))
            return FALSE;
    }
    return TRUE;
}

static gboolean has_cover(const AVFormatContext *muxer)
{
    for (guint i = 0; i < muxer->nb_streams; i++)
        if (muxer->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC)
            return TRUE;
    return FALSE;
}

void muxer_copy_metadata(AVFormatContext *muxer, const AVFormatContext *from)
{
    static const char *const stale[] = {"major_brand", "minor_version", "compatible_brands",
                                        "encoder"};

    av_dict_copy(&muxer->metadata, from->metadata, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(stale); i++)
        av_dict_set(&muxer->metadata, stale[i], NULL, 0);
    /* In MP4 and MOV a table of keys holds any tag, but fewer players read it, and it has no place
     * for a cover. Other muxers have no such option, and ignore it. */
    if (!has_only_classic_tags(muxer->metadata) && !has_cover(muxer))
        av_opt_set(muxer->priv_data, "movflags", "+use_metadata_tags", 0);

    muxer->chapters = av_calloc(from->nb_chapters, sizeof *muxer->chapters);
    for (; muxer->nb_chapters < from->nb_chapters; muxer->nb_chapters++) {
        const AVChapter *original = from->chapters[muxer->nb_chapters];
        AVChapter *chapter = av_memdup(original, sizeof *original);
        chapter->metadata = NULL;
        av_dict_copy(&chapter->metadata, original->metadata, 0);
        muxer->chapters[muxer->nb_chapters] = chapter;
    }
}

/* Players take Opus's delay off Matroska's timestamps, but before FFmpeg 6 the muxer did not add
 * it. */
static int64_t missing_delay(const AVFormatContext *muxer, const AVStream *track)
{
    const char *name = muxer->oformat->name;

    if (track->codecpar->codec_id != AV_CODEC_ID_OPUS ||
        avformat_version() >= AV_VERSION_INT(60, 0, 0) ||
        !(g_str_equal(name, "matroska") || g_str_equal(name, "webm")))
        return 0;
    return av_rescale_q(track->codecpar->initial_padding, (AVRational){1, 48000}, track->time_base);
}

gboolean muxer_write(AVFormatContext *muxer, const AVStream *track, AVPacket *packet,
                     AVRational base, GError **error)
{
    packet->stream_index = track->index;
    av_packet_rescale_ts(packet, base, track->time_base);
    if (packet->pts != AV_NOPTS_VALUE && missing_delay(muxer, track))
        packet->pts = packet->dts = packet->pts + missing_delay(muxer, track);
    return libav_check(av_interleaved_write_frame(muxer, packet), error, "Cannot write the output");
}
