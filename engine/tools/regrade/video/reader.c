#include "reader.h"

#include "error.h"

#define CUT_SHORT "The file is cut short or damaged"
#define DURATION_SLACK 0.5 /* seconds by which a whole file may end before its header says */

static RegradeOrientation orientation_of(const int32_t *matrix)
{
    if (!matrix)
        return REGRADE_UPRIGHT;
    if (llabs(matrix[0]) >= llabs(matrix[1]))
        return matrix[0] >= 0 ? (matrix[4] >= 0 ? REGRADE_UPRIGHT : REGRADE_FLIP_VERTICAL)
                              : (matrix[4] >= 0 ? REGRADE_FLIP_HORIZONTAL : REGRADE_TURN_180);
    return matrix[1] > 0 ? (matrix[3] > 0 ? REGRADE_FLIP_DIAGONAL : REGRADE_TURN_90)
                         : (matrix[3] > 0 ? REGRADE_TURN_270 : REGRADE_FLIP_ANTIDIAGONAL);
}

/* An index that points past the end reveals a truncated file before anything is decoded. */
static gboolean index_fits(AVFormatContext *file, GError **error)
{
    const int64_t size = file->pb ? avio_size(file->pb) : -1;

    for (guint i = 0; size >= 0 && i < file->nb_streams; i++) {
        const AVIndexEntry *last = avformat_index_get_entry(
            file->streams[i], avformat_index_get_entries_count(file->streams[i]) - 1);
        if (last && last->pos + last->size > size)
            return FAIL(CUT_SHORT ": its index points past its end");
    }
    return TRUE;
}

static gboolean find_video(Reader *reader, GError **error)
{
    for (guint i = 0; i < reader->file->nb_streams; i++) {
        AVStream *track = reader->file->streams[i];
        if (track->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            !(track->disposition & AV_DISPOSITION_ATTACHED_PIC)) {
            reader->video = track;
            return TRUE;
        }
    }
    return FAIL("There is no video in it");
}

Reader *reader_open(const char *path, GError **error)
{
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    g_autofree char *url = g_strconcat("file:", path, NULL);

    reader->durations = durations_new();
    reader->file = avformat_alloc_context();
    reader->file->flags |= AVFMT_FLAG_GENPTS;
    const int opened = avformat_open_input(&reader->file, url, NULL, NULL);
    if (!libav_check(opened, error,
                     opened == AVERROR_INVALIDDATA || opened == AVERROR_EOF
                         ? "It is not a video, or it is cut short or damaged"
                         : "Cannot open it") ||
        !libav_check(avformat_find_stream_info(reader->file, NULL), error, CUT_SHORT) ||
        !index_fits(reader->file, error) || !find_video(reader, error) ||
        !(reader->decoder = libav_open_decoder(reader->video, error)))
        return NULL;
    reader->orientation = orientation_of(libav_display_matrix(reader->video));
    reader->rate = av_guess_frame_rate(reader->file, reader->video, NULL);
    if (reader->rate.num <= 0 || reader->rate.den <= 0)
        reader->rate = (AVRational){25, 1};
    return g_steal_pointer(&reader);
}

void reader_free(Reader *reader)
{
    avcodec_free_context(&reader->decoder);
    avformat_close_input(&reader->file);
    g_hash_table_unref(reader->durations);
    g_free(reader);
}

double reader_share(const Reader *reader)
{
    AVIOContext *bytes = reader->file->pb;

    if (reader->file->duration > 0)
        return (double)av_rescale_q(reader->time, NANOSECONDS, AV_TIME_BASE_Q) /
               (double)reader->file->duration;
    return bytes ? (double)avio_tell(bytes) / (double)MAX(avio_size(bytes), 1) : 0;
}

/* Matroska's demuxer reports truncation as a normal end, so check the header's duration. */
static gboolean is_complete(const Reader *reader, GError **error)
{
    const double promised = (double)reader->file->duration / AV_TIME_BASE;

    return !g_str_has_prefix(reader->file->iformat->name, "matroska") ||
           reader->file->duration_estimation_method != AVFMT_DURATION_FROM_STREAM ||
           reader->seen_until >= promised - MIN(DURATION_SLACK, promised / 4) ||
           FAIL(CUT_SHORT ": it ends at %.2f s of %.2f s", reader->seen_until, promised);
}

/* A broadcast may start between two key frames, so bad data before the first picture is ignored. */
static gboolean check_decoder(const Reader *reader, int result, GError **error)
{
    return (result == AVERROR_INVALIDDATA && !reader->frames) ||
           libav_check(result, error, CUT_SHORT " after frame %u", reader->frames);
}

/* A broadcast's times are those of the sender's clock, and may start hours after zero. */
static void start_from_zero(const AVFormatContext *file, AVPacket *packet)
{
    if (!(file->iformat->flags & AVFMT_TS_DISCONT) || file->start_time == AV_NOPTS_VALUE)
        return;
    const int64_t start = av_rescale_q(file->start_time, AV_TIME_BASE_Q,
                                       file->streams[packet->stream_index]->time_base);
    packet->pts -= packet->pts == AV_NOPTS_VALUE ? 0 : start;
    packet->dts -= packet->dts == AV_NOPTS_VALUE ? 0 : start;
}

/* Reads one packet, and passes it to the decoder or to the sink. */
static gboolean feed(Reader *reader, GError **error)
{
    g_autoptr(AVPacket) packet = av_packet_alloc();
    const int result = av_read_frame(reader->file, packet);

    if (result == AVERROR_EOF)
        return libav_check(reader->file->pb ? reader->file->pb->error : 0, error,
                           "Cannot read it") &&
               is_complete(reader, error) &&
               check_decoder(reader, avcodec_send_packet(reader->decoder, NULL), error);
    if (!keep_going(error) ||
        !libav_check(result >= 0 && packet->flags & AV_PKT_FLAG_CORRUPT ? AVERROR_INVALIDDATA
                                                                        : result,
                     error, CUT_SHORT " after frame %u", reader->frames))
        return FALSE;

    const AVStream *track = reader->file->streams[packet->stream_index];
    start_from_zero(reader->file, packet);
    if (packet->pts != AV_NOPTS_VALUE)
        reader->seen_until =
            MAX(reader->seen_until,
                ((double)packet->pts + (double)packet->duration) * av_q2d(track->time_base));
    if (track != reader->video)
        return !reader->sink || reader->sink(packet, reader->sink_data, error);
    durations_put(reader->durations, packet->pts, packet->duration);
    return !packet->size ||
           check_decoder(reader, avcodec_send_packet(reader->decoder, packet), error);
}

/* A picture keeps its timestamp. Without one, as in a bare stream, it follows the one before. */
static void stamp(Reader *reader, AVFrame *picture)
{
    const AVRational base = reader->video->time_base;
    const int64_t duration = durations_take(reader->durations, picture->pts);

    picture->pts = picture->best_effort_timestamp;
    if (picture->pts == AV_NOPTS_VALUE || (reader->frames && picture->pts <= reader->last_pts))
        picture->pts = reader->last_pts + reader->last_duration;
    if (!reader->frames++)
        reader->first_pts = picture->pts;
    reader->last_pts = picture->pts;
    reader->last_duration =
        duration ? duration : MAX(av_rescale_q(1, av_inv_q(reader->rate), base), 1);
    reader->time = av_rescale_q(picture->pts - reader->first_pts, base, NANOSECONDS);
}

/* The deprecated YUVJ formats are the usual ones with full range. */
static enum AVPixelFormat plain_format(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_YUVJ420P   ? AV_PIX_FMT_YUV420P
           : format == AV_PIX_FMT_YUVJ422P ? AV_PIX_FMT_YUV422P
           : format == AV_PIX_FMT_YUVJ444P ? AV_PIX_FMT_YUV444P
                                           : format;
}

gboolean reader_next(Reader *reader, AVFrame **picture, GError **error)
{
    g_autoptr(AVFrame) next = av_frame_alloc();
    int result;

    *picture = NULL;
    while ((result = avcodec_receive_frame(reader->decoder, next)) < 0) {
        if (result == AVERROR_EOF)
            return reader->frames || FAIL(CUT_SHORT ": no frame can be decoded");
        if (result == AVERROR(EAGAIN) ? !feed(reader, error)
                                      : !check_decoder(reader, result, error))
            return FALSE;
    }
    if (next->decode_error_flags)
        return FAIL(CUT_SHORT " after frame %u", reader->frames);
    if (plain_format(next->format) != next->format)
        next->color_range = AVCOL_RANGE_JPEG;
    /* A stray matrix tag on RGB would be used if the encoder needs a conversion to YUV. */
    if (picture_is_rgb(next->format))
        next->colorspace = AVCOL_SPC_RGB;
    next->format = plain_format(next->format);
    stamp(reader, next);
    *picture = g_steal_pointer(&next);
    return TRUE;
}
