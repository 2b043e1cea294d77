#include "process.h"

#include "messages.h"
#include "negotiate.h"

static void follow_properties(GstRegradeFilter *self, GstBuffer *buffer)
{
    const GstSegment *segment = &GST_BASE_TRANSFORM(self)->segment;

    if (segment->format == GST_FORMAT_TIME) {
        const GstClockTime time =
            gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
        if (GST_CLOCK_TIME_IS_VALID(time))
            gst_object_sync_values(GST_OBJECT(self), time);
    }
    if (gst_regrade_session_update(&self->session, GST_ELEMENT(self), &self->properties))
        gst_regrade_publish_model(self);
}

/* A buffer with no timestamp follows on from the one before. */
static gint64 frame_time(GstRegradeFilter *self, GstBuffer *buffer)
{
    const GstClockTime time =
        GST_BUFFER_PTS_IS_VALID(buffer) ? GST_BUFFER_PTS(buffer) : self->next_time;
    const GstClockTime nominal =
        self->info.fps_n > 0
            ? gst_util_uint64_scale_int(GST_SECOND, self->info.fps_d, self->info.fps_n)
            : GST_SECOND / 30;

    self->next_time =
        time + (GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : nominal);
    return (gint64)time;
}

typedef struct {
    GstVideoFrame video;
    RegradeFrame frame;
} Mapped;

static void mapped_clear(Mapped *mapped)
{
    if (mapped->video.buffer)
        gst_video_frame_unmap(&mapped->video);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mapped, mapped_clear)

static gboolean map(GstRegradeFilter *self, Mapped *mapped, GstBuffer *buffer, GstMapFlags flags)
{
    GstVideoFrame video;

    flags |= GST_VIDEO_FRAME_MAP_FLAG_NO_REF | (self->context ? self->cuda->map_flag : 0);
    if (!gst_video_frame_map(&video, &self->info, buffer, flags)) {
        GST_ELEMENT_ERROR(self, STREAM, FORMAT,
                          ("Cannot map a buffer of %zu bytes as a %dx%d %s frame.",
                           gst_buffer_get_size(buffer), self->info.width, self->info.height,
                           GST_VIDEO_INFO_NAME(&self->info)),
                          (NULL));
        return FALSE;
    }
    *mapped = (Mapped){video, gst_regrade_locate(&self->description, &video)};
    mapped->frame.orientation = self->orientation;
    mapped->frame.memory = self->context ? REGRADE_MEMORY_CUDA : REGRADE_MEMORY_HOST;
    return TRUE;
}

static gboolean analyse(GstRegradeFilter *self, GstBuffer *buffer, RegradeReport *report)
{
    g_auto(Mapped) in = {0};
    GError *error = NULL;

    if (!map(self, &in, buffer, GST_MAP_READ))
        return FALSE;
    in.frame.cuda_stream = self->context ? self->cuda->stream_for(buffer, buffer) : NULL;
    if (regrade_stream_analyse(self->session.stream, &in.frame, frame_time(self, buffer), report,
                               &error))
        return TRUE;
    gst_regrade_post_error(GST_ELEMENT(self), error);
    return FALSE;
}

static gboolean render(GstRegradeFilter *self, GstBuffer *from, GstBuffer *to)
{
    g_auto(Mapped) in = {0}, out = {0};
    GError *error = NULL;

    if (!map(self, &in, from, from == to ? GST_MAP_READWRITE : GST_MAP_READ) ||
        (from != to && !map(self, &out, to, GST_MAP_WRITE)))
        return FALSE;
    in.frame.cuda_stream = self->context ? self->cuda->stream_for(from, to) : NULL;
    in.frame.interlaced &= from == to || out.frame.interlaced;
    if (regrade_stream_render(self->session.stream, &in.frame, from == to ? &in.frame : &out.frame,
                              &error))
        return TRUE;
    gst_regrade_post_error(GST_ELEMENT(self), error);
    return FALSE;
}

static gboolean is_writable(GstBuffer *buffer)
{
    for (guint i = 0; i < gst_buffer_n_memory(buffer); i++)
        if (GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(buffer, i)) ||
            gst_buffer_peek_memory(buffer, i)->parent)
            return FALSE;
    return gst_buffer_is_writable(buffer) && gst_buffer_is_all_memory_writable(buffer);
}

/* Replaces the buffer with a graded one. A shared input is rendered into a new buffer, which
 * saves copying it first. */
static gboolean grade(GstRegradeFilter *self, GstBuffer **buffer, const RegradeReport *report)
{
    /* If the GPU fails halfway, the CPU needs the input as it was. */
    const gboolean keep_input = report->backend == REGRADE_BACKEND_CUDA && !self->context;

    if (gst_regrade_is_cropped(*buffer, &self->info) || (is_writable(*buffer) && !keep_input)) {
        *buffer = gst_buffer_make_writable(*buffer);
        return render(self, *buffer, *buffer);
    }
    g_autoptr(GstBuffer) in = *buffer;
    *buffer = gst_regrade_output_buffer(self, in);
    return *buffer && render(self, in, *buffer);
}

GstFlowReturn gst_regrade_generate_output(GstBaseTransform *base, GstBuffer **out)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);
    const GstRegradeFilterClass *klass = GST_REGRADE_FILTER_GET_CLASS(base);
    g_autoptr(GstBuffer) buffer = g_steal_pointer(&base->queued_buf);
    RegradeReport report;

    *out = NULL;
    if (buffer && !self->caps)
        return GST_FLOW_NOT_NEGOTIATED;
    if (buffer && !self->hdr &&
        !(GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && !gst_buffer_get_size(buffer))) {
        if (!gst_regrade_use_context(self, self->cuda ? self->cuda->context_of(buffer) : NULL))
            return GST_FLOW_ERROR;
        follow_properties(self, buffer);
        if (!analyse(self, buffer, &report) ||
            (report.changes_frame && !grade(self, &buffer, &report)))
            return GST_FLOW_ERROR;
        if (klass->report)
            klass->report(self, &report);
        GError *warning = regrade_stream_take_warning(self->session.stream);
        if (warning)
            gst_regrade_post_warning(GST_ELEMENT(self), warning, " Carrying on with the CPU.");
        if (self->session.properties.post_messages && report.predicted)
            gst_regrade_post_report(base, self->session.properties.config.task,
                                    self->session.stream, &report, buffer);
    }
    *out = g_steal_pointer(&buffer);
    return GST_FLOW_OK;
}
