/* A camera in PipeWire.
 *
 * This is a pw_stream because pipewiresink does not say whether anybody is watching, and fails if
 * one consumer asks for a format that it lacks. */
#include "error.h"
#include "output.h"

#include <glib-unix.h>
#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

enum { MIN_BUFFERS = 2, USUAL_BUFFERS = 8, MAX_BUFFERS = 16, POD_BYTES = 1024 };

#define START_PIPEWIRE "\"systemctl --user start pipewire wireplumber\""

typedef struct {
    Output output;
    GstVideoInfo info;
    struct pw_loop *loop;
    struct pw_stream *stream;
    guint watch;
    guint sequence;   /* counts frames, dropped ones too */
    GHashTable *sent; /* for each pw_buffer, the number of the frame in it */
} PipeWire;

static gboolean dispatch(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition, void *data)
{
    const PipeWire *self = data;

    pw_loop_iterate(self->loop, 0);
    return G_SOURCE_CONTINUE;
}

static void on_state(void *data, G_GNUC_UNUSED enum pw_stream_state old, enum pw_stream_state state,
                     G_GNUC_UNUSED const char *message)
{
    PipeWire *self = data;

    /* A link that fails is reported as an error too, but leaves the stream as it was. */
    if (state == PW_STREAM_STATE_UNCONNECTED)
        output_end(&self->output,
                   "PipeWire has gone. Run " START_PIPEWIRE ", and then regrade-camera again");
    else if (state != PW_STREAM_STATE_ERROR)
        output_set_watched(&self->output, state == PW_STREAM_STATE_STREAMING);
}

static void on_param(void *data, uint32_t id, const struct spa_pod *param)
{
    const PipeWire *self = data;
    guint8 bytes[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(bytes, sizeof bytes);

    if (id != SPA_PARAM_Format || !param)
        return;
    /* clang-format off */
    const struct spa_pod *params[] = {
        spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers,
            SPA_PARAM_BUFFERS_buffers,
                SPA_POD_CHOICE_RANGE_Int(USUAL_BUFFERS, MIN_BUFFERS, MAX_BUFFERS),
            SPA_PARAM_BUFFERS_blocks, SPA_POD_Int(1),
            SPA_PARAM_BUFFERS_size, SPA_POD_Int((int)self->info.size),
            SPA_PARAM_BUFFERS_stride, SPA_POD_Int(self->info.stride[0]),
            SPA_PARAM_BUFFERS_dataType, SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd)),
        spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta,
            SPA_PARAM_META_type, SPA_POD_Id(SPA_META_Header),
            SPA_PARAM_META_size, SPA_POD_Int(sizeof(struct spa_meta_header))),
    };
    /* clang-format on */
    pw_stream_update_params(self->stream, params, G_N_ELEMENTS(params));
}

static void on_remove_buffer(void *data, struct pw_buffer *slot)
{
    g_hash_table_remove(((const PipeWire *)data)->sent, slot);
}

/* A consumer that dies leaves its buffers marked as busy for good, and in the end the others would
 * get no frames. So a buffer is taken back after a second. */
static void reclaim(void *key, void *value, void *data)
{
    const struct pw_buffer *slot = key;
    const PipeWire *self = data;
    struct spa_meta_busy *busy =
        spa_buffer_find_meta_data(slot->buffer, SPA_META_Busy, sizeof *busy);

    if (busy && self->sequence - GPOINTER_TO_UINT(value) > (guint)self->info.fps_n)
        g_atomic_int_set(&busy->count, 0);
}

static void write_frame(Output *output, GstBuffer *frame)
{
    PipeWire *self = (PipeWire *)output;
    struct pw_buffer *slot = NULL;

    self->sequence++;
    g_hash_table_foreach(self->sent, reclaim, self);
    /* Each try passes over one buffer that a consumer still holds. */
    for (int i = 0; output->watched && !slot && i < MAX_BUFFERS; i++)
        slot = pw_stream_dequeue_buffer(self->stream);
    if (!slot)
        return;

    const struct spa_data *block = slot->buffer->datas;
    struct spa_meta_header *header =
        spa_buffer_find_meta_data(slot->buffer, SPA_META_Header, sizeof *header);
    const gsize size = gst_buffer_extract(frame, 0, block->data, block->maxsize);

    *block->chunk = (struct spa_chunk){.size = (guint32)MIN(size, self->info.size),
                                       .stride = self->info.stride[0]};
    if (header)
        *header = (struct spa_meta_header){.pts = g_get_monotonic_time() * (gint64)GST_USECOND,
                                           .seq = self->sequence};
    g_hash_table_insert(self->sent, slot, GUINT_TO_POINTER(self->sequence));
    pw_stream_queue_buffer(self->stream, slot);
    pw_stream_trigger_process(self->stream);
}

static void free_pipewire(Output *output)
{
    PipeWire *self = (PipeWire *)output;

    g_clear_handle_id(&self->watch, g_source_remove);
    g_clear_pointer(&self->stream, pw_stream_destroy);
    g_hash_table_unref(self->sent);
    pw_loop_leave(self->loop);
    pw_loop_destroy(self->loop);
}

/* Browsers pass over a camera whose format or size is a choice, so there is just one of each. */
static gboolean connect_stream(const PipeWire *self)
{
    const GstVideoInfo *info = &self->info;
    guint8 bytes[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(bytes, sizeof bytes);
    /* clang-format off */
    const struct spa_pod *format =
        spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat,
            SPA_FORMAT_mediaType, SPA_POD_Id(SPA_MEDIA_TYPE_video),
            SPA_FORMAT_mediaSubtype, SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw),
            SPA_FORMAT_VIDEO_format, SPA_POD_Id(SPA_VIDEO_FORMAT_YUY2),
            SPA_FORMAT_VIDEO_size, SPA_POD_Rectangle(&SPA_RECTANGLE(info->width, info->height)),
            SPA_FORMAT_VIDEO_framerate, SPA_POD_Fraction(&SPA_FRACTION(info->fps_n, info->fps_d)),
            SPA_FORMAT_VIDEO_colorRange, SPA_POD_Id(SPA_VIDEO_COLOR_RANGE_16_235),
            SPA_FORMAT_VIDEO_colorMatrix, SPA_POD_Id(SPA_VIDEO_COLOR_MATRIX_BT601));
    /* clang-format on */

    return pw_stream_connect(self->stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
                             PW_STREAM_FLAG_DRIVER | PW_STREAM_FLAG_MAP_BUFFERS, &format, 1) >= 0;
}

gboolean pipewire_check(GError **error)
{
    pw_init(NULL, NULL);
    struct pw_loop *loop = pw_loop_new(NULL);
    struct pw_context *context = loop ? pw_context_new(loop, NULL, 0) : NULL;
    const gboolean is_running = context && pw_context_connect(context, NULL, 0);

    g_clear_pointer(&context, pw_context_destroy);
    g_clear_pointer(&loop, pw_loop_destroy);
    return is_running || FAIL("PipeWire is not running. Install pipewire and wireplumber and "
                              "run " START_PIPEWIRE ", or use --loopback");
}

Output *pipewire_output_new(const GstVideoInfo *info, GError **error)
{
    static const struct pw_stream_events events = {
        PW_VERSION_STREAM_EVENTS, .state_changed = on_state, .param_changed = on_param,
        .remove_buffer = on_remove_buffer};
    /* The portal shows a browser only those nodes that have this class and this role. */
    static const struct spa_dict_item properties[] = {
        {PW_KEY_MEDIA_CLASS, "Video/Source"},
        {PW_KEY_MEDIA_ROLE, "Camera"},
        {PW_KEY_NODE_NAME, OUTPUT_NODE},
        {PW_KEY_NODE_DESCRIPTION, OUTPUT_NAME},
    };

    if (!pipewire_check(error))
        return NULL;

    struct pw_loop *loop = pw_loop_new(NULL);
    PipeWire *self = g_new(PipeWire, 1);
    *self =
        (PipeWire){{write_frame, free_pipewire}, *info, loop, .sent = g_hash_table_new(NULL, NULL)};
    pw_loop_enter(loop);
    self->watch = g_unix_fd_add(pw_loop_get_fd(loop), G_IO_IN, dispatch, self);
    self->stream = pw_stream_new_simple(
        loop, OUTPUT_NAME, pw_properties_new_dict(&SPA_DICT_INIT_ARRAY(properties)), &events, self);
    if (self->stream && connect_stream(self))
        return &self->output;
    output_free(self);
    return FAIL_NULL("PipeWire refused the camera. PIPEWIRE_DEBUG=2 shows why");
}
