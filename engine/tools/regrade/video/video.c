/* The pictures go through the filter and an encoder. The other tracks bypass both. */
#include "video.h"

#include "error.h"
#include "filter.h"
#include "muxer.h"
#include "sample.h"
#include "track.h"

typedef struct {
    const Job *job;
    const Container *container;
    Reader *reader;
    AVFormatContext *muxer;
    AVCodecContext *encoder;
    const AVStream *video;
    struct SwsContext *scaler;
    GHashTable *durations; /* of the pictures in the encoder, by timestamp */
    GPtrArray *tracks;     /* by the input's index; NULL for those that are not written */
    GPtrArray *early; /* packets that came before the first picture, and so before the header */
} Transcode;

static void transcode_clear(Transcode *self)
{
    g_ptr_array_unref(self->early);
    g_ptr_array_unref(self->tracks);
    g_hash_table_unref(self->durations);
    sws_freeContext(self->scaler);
    avcodec_free_context(&self->encoder);
    if (self->muxer)
        avio_closep(&self->muxer->pb);
    avformat_free_context(self->muxer);
    g_clear_pointer(&self->reader, reader_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transcode, transcode_clear)

static void note(const Job *job, const char *list, const char *text)
{
    json_array_add_string_element(json_object_get_array_member(job->result, list), text);
}

static gboolean add_track(Transcode *self, const AVStream *from, GError **error)
{
    g_autofree char *name = track_describe(from);
    g_autoptr(GError) cause = NULL;
    Track *track = track_new(self->container, self->muxer, from, &cause);

    self->tracks->pdata[from->index] = track;
    if (!track && !self->job->drop_tracks)
        return FAIL("Cannot keep %s: %s. Use another container, or --drop-tracks", name,
                    cause->message);
    if (!track) {
        note(self->job, "dropped", name);
    } else if (track_encoder(track)) {
        g_autofree char *change = g_strconcat(name, " with ", track_encoder(track), NULL);
        note(self->job, "converted", change);
    }
    return TRUE;
}

static gboolean take_packet(AVPacket *packet, void *data, GError **error)
{
    Transcode *self = data;
    const guint index = (guint)packet->stream_index;

    if (!self->encoder) {
        g_ptr_array_add(self->early, av_packet_clone(packet));
        return TRUE;
    }
    if (index >= self->tracks->len)
        return self->job->drop_tracks ||
               FAIL("Cannot keep track %u, which starts in the middle; use --drop-tracks", index);
    return !self->tracks->pdata[index] || track_write(self->tracks->pdata[index], packet, error);
}

/* Only a decoded picture gives the format reliably, so the output is opened at the first. */
static gboolean start_output(Transcode *self, const AVFrame *first, GError **error)
{
    const AVFormatContext *file = self->reader->file;

    if (self->reader->orientation != REGRADE_UPRIGHT && !container_takes_rotation(self->container))
        return FAIL("The video is rotated, which FFmpeg before 6.1 cannot say in a .%s file. Use "
                    ".mp4 or .mov",
                    self->container->extension);
    self->encoder = encoder_open(&self->job->encoder, self->container, self->reader, first, error);
    if (!self->encoder)
        return FALSE;

    self->muxer = muxer_new(self->container->muxer);
    g_ptr_array_set_size(self->tracks, (int)file->nb_streams);
    for (guint i = 0; i < file->nb_streams; i++) {
        const AVStream *from = file->streams[i];
        if (from == self->reader->video)
            self->video = muxer_add_encoded(self->muxer, from, self->encoder);
        else if (!track_is_metadata(file, from) && !add_track(self, from, error))
            return FALSE;
    }
    muxer_copy_metadata(self->muxer, file);
    if (!libav_check(avio_open(&self->muxer->pb, self->job->output->draft, AVIO_FLAG_WRITE), error,
                     "Cannot write the output") ||
        !libav_check(avformat_write_header(self->muxer, NULL), error, "Cannot write the output"))
        return FALSE;
    for (guint i = 0; i < self->early->len; i++)
        if (!take_packet(self->early->pdata[i], self, error))
            return FALSE;
    return TRUE;
}

/* NULL ends the video. */
static gboolean encode(Transcode *self, const AVFrame *picture, GError **error)
{
    g_autoptr(AVPacket) packet = av_packet_alloc();
    int result = avcodec_send_frame(self->encoder, picture);

    while (result >= 0 && (result = avcodec_receive_packet(self->encoder, packet)) >= 0) {
        packet->duration = durations_take(self->durations, packet->pts);
        if (!muxer_write(self->muxer, self->video, packet, self->encoder->time_base, error))
            return FALSE;
    }
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF ||
           libav_check(result, error, "The encoder %s failed", self->encoder->codec->name);
}

/* Converts full range to limited range by way of RGB: on the way back to YUV, picture_convert()
 * produces the range that the picture is tagged with. */
static AVFrame *in_range(const AVFrame *picture, enum AVColorRange range, GError **error)
{
    if (picture->color_range != AVCOL_RANGE_JPEG || range != AVCOL_RANGE_MPEG)
        return av_frame_clone(picture);
    AVFrame *rgb = picture_to_rgba64(picture, picture->width, picture->height, error);
    if (rgb)
        rgb->color_range = range;
    return rgb;
}

static gboolean write_picture(Transcode *self, const AVFrame *graded, GError **error)
{
    const AVCodecContext *encoder = self->encoder;
    g_autoptr(AVFrame) ranged = in_range(graded, encoder->color_range, error);
    g_autoptr(AVFrame) picture = ranged ? picture_convert(ranged, encoder->pix_fmt, encoder->width,
                                                          encoder->height, &self->scaler, error)
                                        : NULL;

    if (!picture)
        return FALSE;
    /* Otherwise the encoder would copy the input's choice of I, P and B frames. */
    picture->pict_type = AV_PICTURE_TYPE_NONE;
    durations_put(self->durations, picture->pts, self->reader->last_duration);
    return encode(self, picture, error);
}

static gboolean finish_output(Transcode *self, GError **error)
{
    for (guint i = 0; i < self->tracks->len; i++)
        if (self->tracks->pdata[i] && !track_write(self->tracks->pdata[i], NULL, error))
            return FALSE;
    json_object_set_int_member(self->job->result, "frames", self->reader->frames);
    json_set_text(self->job->result, "encoder", self->encoder->codec->name);
    return encode(self, NULL, error) &&
           libav_check(av_write_trailer(self->muxer), error, "Cannot write the output") &&
           libav_check(avio_closep(&self->muxer->pb), error, "Cannot write the output");
}

static gboolean transcode(Transcode *self, Filter *filter, GError **error)
{
    Progress progress = progress_start(self->job->input);

    for (;;) {
        g_autoptr(AVFrame) picture = NULL;
        if (!reader_next(self->reader, &picture, error))
            return FALSE;
        if (!picture)
            return finish_output(self, error);

        g_autoptr(AVFrame) graded = filter_process(filter, picture, self->reader->time, error);
        if (!graded || (!self->encoder && !start_output(self, picture, error)) ||
            !write_picture(self, graded, error))
            return FALSE;
        progress_show(&progress, reader_share(self->reader), self->reader->frames);
    }
}

gboolean video_convert(const Job *job, GError **error)
{
    g_auto(Transcode) self = {
        .job = job,
        .container = container_for(job->output->path, error),
        .durations = durations_new(),
        .tracks = g_ptr_array_new_with_free_func((GDestroyNotify)track_free),
        .early = g_ptr_array_new_with_free_func((GDestroyNotify)libav_free_AVPacket),
    };
    RegradeConfig config = job->config;

    if (!self.container || !(self.reader = reader_open(job->input, error)) ||
        !sample_clip(&config, job->input, error))
        return FALSE;
    g_autoptr(Filter) filter = filter_new(&config, self.reader->orientation, job->findings, error);
    if (!filter)
        return FALSE;
    self.reader->sink = take_packet;
    self.reader->sink_data = &self;
    json_object_set_array_member(job->result, "converted", json_array_new());
    json_object_set_array_member(job->result, "dropped", json_array_new());
    return transcode(&self, filter, error);
}
