#include "container.h"

#include "error.h"
#include "files.h"
#include "muxer.h"

static const Container containers[] = {
    {"mp4", "mp4", "aac", "alac", "mov_text", TRUE},
    {"m4v", "mp4", "aac", "alac", "mov_text", TRUE},
    {"mov", "mov", "aac", "alac", "mov_text", TRUE},
    {"mkv", "matroska", "aac", "flac", "ass"},
    {"webm", "webm", "libopus", NULL, "webvtt"},
};

const Container *container_for(const char *path, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(containers); i++)
        if (has_extension(path, (const char *[]){containers[i].extension, NULL}))
            return &containers[i];
    return FAIL_NULL(
        "\"%s\" needs one of the extensions of a video: .mp4, .m4v, .mov, .mkv or .webm", path);
}

gboolean container_takes_codec(const Container *container, enum AVCodecID codec)
{
    /* The MOV muxer lists these two, and then refuses them. */
    if (g_str_equal(container->muxer, "mov") &&
        (codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1))
        return FALSE;
    return avformat_query_codec(av_guess_format(container->muxer, NULL, NULL), codec,
                                FF_COMPLIANCE_NORMAL) > 0;
}

/* Muxers' lists of codecs are unreliable, so this tries writing a header to memory. */
gboolean container_takes(const Container *container, const AVStream *track)
{
    const enum AVMediaType type = track->codecpar->codec_type;
    uint8_t *header = NULL;

    /* Muxers accept these tracks, and then drop or corrupt them. */
    if (type == AVMEDIA_TYPE_ATTACHMENT)
        return g_str_equal(container->muxer, "matroska");
    if (type == AVMEDIA_TYPE_DATA || type == AVMEDIA_TYPE_UNKNOWN)
        return container->is_quicktime && track->codecpar->codec_tag == MKTAG('g', 'p', 'm', 'd');
    if (track->disposition & AV_DISPOSITION_ATTACHED_PIC && g_str_equal(container->muxer, "mov"))
        return FALSE;
    if (container->is_quicktime && !container_takes_codec(container, track->codecpar->codec_id))
        return FALSE;

    AVFormatContext *muxer = muxer_new(container->muxer);
    muxer_add_copy(muxer, track);
    const gboolean taken =
        avio_open_dyn_buf(&muxer->pb) >= 0 && avformat_write_header(muxer, NULL) >= 0;
    avio_close_dyn_buf(muxer->pb, &header);
    av_free(header);
    avformat_free_context(muxer);
    return taken;
}

gboolean container_takes_rotation(const Container *container)
{
    return container->is_quicktime || avformat_version() >= AV_VERSION_INT(60, 16, 100);
}
