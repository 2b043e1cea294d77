#include "encoder.h"

#include "error.h"

/* In order of preference, with settings that are visually lossless. */
static const struct {
    const char *name, *quality, *options;
    const char *muxer; /* the only one in which players expect it, or NULL */
} encoders[] = {
    {"h264_nvenc", "rc=vbr:cq=17:b=0", "preset=p6"},
    {"h264_qsv", "global_quality=17"},
    {"libx264", "crf=16"},
    {"hevc_nvenc", "rc=vbr:cq=17:b=0", "preset=p6"},
    {"hevc_qsv", "global_quality=17"},
    {"libx265", "crf=17", "x265-params=log-level=none"},
    {"libvpx-vp9", "crf=15:b=0", "cpu-used=3:row-mt=1"},
    {"libaom-av1", "crf=15:b=0", "cpu-used=6:row-mt=1"},
    {"ffv1", .options = "level=3", "matroska"},
    {"prores_ks", .muxer = "mov"},
    {"png", .muxer = "mov"},
};

/* The encoder's format that is nearest to this one, and whether converting to it loses anything. */
static enum AVPixelFormat nearest_format(const AVCodec *codec, enum AVPixelFormat format,
                                         gboolean *loses)
{
    const enum AVPixelFormat *offered =
        LIBAV_SUPPORTED(codec, pix_fmts, AV_CODEC_CONFIG_PIX_FORMAT);
    const gboolean alpha = (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
    const enum AVPixelFormat nearest =
        offered ? avcodec_find_best_pix_fmt_of_list(offered, format, alpha, NULL) : format;

    *loses = (av_get_pix_fmt_loss(nearest, format, alpha) &
              (FF_LOSS_RESOLUTION | FF_LOSS_DEPTH | FF_LOSS_ALPHA | FF_LOSS_CHROMA)) != 0;
    return nearest;
}

static void describe(AVCodecContext *encoder, const Reader *reader, const AVFrame *first)
{
    const gboolean to_rgb = picture_is_rgb(encoder->pix_fmt);

    encoder->width = first->width;
    encoder->height = first->height;
    encoder->sample_aspect_ratio =
        av_guess_sample_aspect_ratio(reader->file, reader->video, (AVFrame *)first);
    encoder->time_base = reader->video->time_base;
    encoder->framerate = reader->rate;
    encoder->color_range = to_rgb ? AVCOL_RANGE_JPEG : first->color_range;
    encoder->color_primaries = first->color_primaries;
    encoder->color_trc = first->color_trc;
    encoder->colorspace = to_rgb ? AVCOL_SPC_RGB : first->colorspace;
    if (first->colorspace == AVCOL_SPC_RGB && !to_rgb)
        encoder->colorspace = picture_matrix(first);
    if (encoder->codec_id == AV_CODEC_ID_PRORES) /* it cannot signal full range */
        encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->chroma_sample_location = first->chroma_location;
    encoder->field_order = reader->video->codecpar->field_order;
    if (encoder->field_order > AV_FIELD_PROGRESSIVE)
        encoder->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    encoder->thread_count = 0;
}

static gboolean start(AVCodecContext *encoder, const char *own_options, GError **error)
{
    const char *name = encoder->codec->name;
    g_autoptr(AVDictionary) options = NULL;

    if (av_dict_parse_string(&options, own_options, "=", ":", 0) < 0)
        return FAIL("--encoder-options takes KEY=VALUE:KEY=VALUE, not \"%s\"", own_options);
    /* Encoders prefer a quality to a bit rate or quantiser, so ours would override the user's. */
    const gboolean has_rate =
        av_dict_get(options, "b", NULL, 0) || av_dict_get(options, "qp", NULL, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(encoders); i++) {
        if (g_str_equal(encoders[i].name, name)) {
            av_dict_parse_string(&options, has_rate ? NULL : encoders[i].quality, "=", ":",
                                 AV_DICT_DONT_OVERWRITE);
            av_dict_parse_string(&options, encoders[i].options, "=", ":", AV_DICT_DONT_OVERWRITE);
        }
    }
    if (!libav_check(avcodec_open2(encoder, NULL, &options), error,
                     "The encoder %s does not start for %dx%d %s", name, encoder->width,
                     encoder->height, av_get_pix_fmt_name(encoder->pix_fmt)))
        return FALSE;

    const AVDictionaryEntry *unknown = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    return !unknown || FAIL("The encoder %s has no option \"%s\"", name, unknown->key);
}

static AVCodecContext *try_encoder(const char *name, const EncoderChoice *choice,
                                   const Container *container, const Reader *reader,
                                   const AVFrame *first, GError **error)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(name);
    gboolean loses = FALSE;

    if (!codec || codec->type != AVMEDIA_TYPE_VIDEO)
        return FAIL_NULL("There is no video encoder \"%s\"; FFmpeg's fullest set is in %s", name,
                         LIBAV_CODEC_PACKAGE);
    g_autoptr(AVCodecContext) encoder = avcodec_alloc_context3(codec);
    encoder->pix_fmt = nearest_format(codec, first->format, &loses);
    /* VP9's alpha goes beside its packets, where only Matroska has room. */
    loses |= encoder->pix_fmt == AV_PIX_FMT_YUVA420P && container->is_quicktime;
    describe(encoder, reader, first);
    if (!container_takes_codec(container, codec->id))
        return FAIL_NULL("A .%s file cannot hold what %s makes", container->extension, name);
    if (loses && !choice->name)
        return NULL;
    return start(encoder, choice->options, error) ? g_steal_pointer(&encoder) : NULL;
}

AVCodecContext *encoder_open(const EncoderChoice *choice, const Container *container,
                             const Reader *reader, const AVFrame *first, GError **error)
{
    if (choice->name)
        return try_encoder(choice->name, choice, container, reader, first, error);

    /* First those that keep the codec, as whatever played the input will play it. */
    for (int round = 0; round < 2; round++) {
        for (gsize i = 0; i < G_N_ELEMENTS(encoders); i++) {
            const AVCodec *codec = avcodec_find_encoder_by_name(encoders[i].name);
            if (encoders[i].muxer && !g_str_equal(encoders[i].muxer, container->muxer))
                continue;
            if (!codec || (codec->id == reader->decoder->codec_id) != (round == 0))
                continue;
            AVCodecContext *encoder =
                try_encoder(codec->name, choice, container, reader, first, NULL);
            if (encoder)
                return encoder;
        }
    }
    return FAIL_NULL("No encoder here writes %dx%d %s to a .%s file. Try .mkv, or install libx264, "
                     "libx265 and libvpx-vp9 with %s",
                     first->width, first->height, av_get_pix_fmt_name(first->format),
                     container->extension, LIBAV_CODEC_PACKAGE);
}
