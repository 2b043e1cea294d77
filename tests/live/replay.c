/* A camera in PipeWire that replays files, in a loop.
 *
 *     replay NAME ROLE timed|stepped MODE...
 *
 * A mode such as yuy2-320x180-30 or mjpeg-640x360-15 is also the folder of its frames, which are
 * named 1, 2 and so on, and read as they are sent. Stepped, it sends one for each SIGUSR1.
 * Users see it as $LABEL, or else as NAME. It prints "on MODE", "off", and "sent MICROSECONDS". */
#include <glib.h>
#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

enum { MAX_MODES = 8, FIRST_MODE_ARGUMENT = 4, POD_BYTES = 4096 };

static struct pw_main_loop *main_loop;
static struct pw_stream *stream;
static struct spa_source *timer;
static struct spa_video_info_raw format;
static gboolean stepped, is_jpeg;
static char mode[64];
static int frame;

static void send_frame(void)
{
    g_autofree char *path = g_strdup_printf("%s/%d", mode, ++frame), *bytes = NULL;
    gsize size = 0;

    if (!g_file_get_contents(path, &bytes, &size, NULL)) {
        g_autofree char *first = g_strdup_printf("%s/%d", mode, frame = 1);
        g_assert_true(g_file_get_contents(first, &bytes, &size, NULL));
    }
    struct pw_buffer *slot = pw_stream_dequeue_buffer(stream);
    if (!slot)
        return;
    const struct spa_data *block = slot->buffer->datas;
    g_assert_cmpuint(size, <=, block->maxsize);
    memcpy(block->data, bytes, size);
    *block->chunk = (struct spa_chunk){.size = (guint32)size};
    g_print("sent %" G_GINT64_FORMAT "\n", g_get_monotonic_time());
    pw_stream_queue_buffer(stream, slot);
    pw_stream_trigger_process(stream);
}

static void on_timer(G_GNUC_UNUSED void *data, G_GNUC_UNUSED uint64_t expirations)
{
    send_frame();
}

static void on_signal(G_GNUC_UNUSED void *data, G_GNUC_UNUSED int number)
{
    send_frame();
}

static void on_state(G_GNUC_UNUSED void *data, enum pw_stream_state old, enum pw_stream_state state,
                     G_GNUC_UNUSED const char *message)
{
    struct timespec period = {0};

    if (state == PW_STREAM_STATE_ERROR)
        return;
    if (state == PW_STREAM_STATE_UNCONNECTED)
        pw_main_loop_quit(main_loop);
    if (state == PW_STREAM_STATE_STREAMING) {
        period.tv_nsec = stepped ? 0 : SPA_NSEC_PER_SEC / format.framerate.num;
        g_print("on %s\n", mode);
    } else if (old == PW_STREAM_STATE_STREAMING) {
        g_print("off\n");
    }
    pw_loop_update_timer(pw_main_loop_get_loop(main_loop), timer, &period, &period, false);
}

static void on_param(G_GNUC_UNUSED void *data, uint32_t id, const struct spa_pod *param)
{
    guint8 bytes[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(bytes, sizeof bytes);

    if (id != SPA_PARAM_Format || !param)
        return;
    is_jpeg = !spa_pod_find_prop(param, NULL, SPA_FORMAT_VIDEO_format);
    spa_format_video_raw_parse(param, &format);
    g_snprintf(mode, sizeof mode, "%s-%ux%u-%u", is_jpeg ? "mjpeg" : "yuy2", format.size.width,
               format.size.height, format.framerate.num);

    const struct spa_pod *buffers = spa_pod_builder_add_object(
        &builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
        SPA_POD_Int(8), SPA_PARAM_BUFFERS_blocks, SPA_POD_Int(1), SPA_PARAM_BUFFERS_size,
        SPA_POD_Int(format.size.width * format.size.height * 2), SPA_PARAM_BUFFERS_dataType,
        SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd));
    pw_stream_update_params(stream, &buffers, 1);
}

static const struct spa_pod *describe(struct spa_pod_builder *builder, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, "-x", 0);
    const gboolean jpeg = g_str_equal(words[0], "mjpeg");
    const struct spa_rectangle size = {strtoul(words[1], NULL, 10), strtoul(words[2], NULL, 10)};
    const struct spa_fraction rate = {strtoul(words[3], NULL, 10), 1};

    return jpeg ? spa_format_video_mjpg_build(
                      builder, SPA_PARAM_EnumFormat,
                      &(struct spa_video_info_mjpg){.size = size, .framerate = rate})
                : spa_format_video_raw_build(
                      builder, SPA_PARAM_EnumFormat,
                      &SPA_VIDEO_INFO_RAW_INIT(.format = SPA_VIDEO_FORMAT_YUY2, .size = size,
                                               .framerate = rate));
}

int main(int argc, char **argv)
{
    static const struct pw_stream_events events = {
        PW_VERSION_STREAM_EVENTS, .state_changed = on_state, .param_changed = on_param};
    guint8 bytes[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(bytes, sizeof bytes);
    const struct spa_pod *modes[MAX_MODES];
    const char *label = g_getenv("LABEL");
    const int count = argc - FIRST_MODE_ARGUMENT;

    g_assert_true(count > 0 && count <= MAX_MODES);
    stepped = g_str_equal(argv[3], "stepped");
    for (int i = 0; i < count; i++)
        modes[i] = describe(&builder, argv[FIRST_MODE_ARGUMENT + i]);

    pw_init(NULL, NULL);
    main_loop = pw_main_loop_new(NULL);
    struct pw_loop *loop = pw_main_loop_get_loop(main_loop);
    pw_loop_add_signal(loop, SIGUSR1, on_signal, NULL);
    timer = pw_loop_add_timer(loop, on_timer, NULL);
    stream = pw_stream_new_simple(loop, argv[1],
                                  pw_properties_new(PW_KEY_MEDIA_CLASS, "Video/Source",
                                                    PW_KEY_MEDIA_ROLE, argv[2], PW_KEY_NODE_NAME,
                                                    argv[1], PW_KEY_NODE_DESCRIPTION,
                                                    label ? label : argv[1], NULL),
                                  &events, NULL);
    if (pw_stream_connect(stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
                          PW_STREAM_FLAG_DRIVER | PW_STREAM_FLAG_MAP_BUFFERS, modes, count) < 0)
        return EXIT_FAILURE;
    pw_main_loop_run(main_loop);
    return EXIT_SUCCESS;
}
