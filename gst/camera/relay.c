#include "relay.h"

#include "cameras.h"
#include "capture.h"
#include "outputs/output.h"
#include "terminal.h"

/* One timer runs while somebody watches. Waits are counted in its ticks, so that the time that the
 * program spends suspended is not held against the camera. */
enum {
    TICK_MS = 100,
    STATUS_TICKS = 1000 / TICK_MS,
    LINGER_TICKS =
        1000 / TICK_MS, /* a browser closes a camera and opens it again as a call starts */
    REPEAT_TICKS = 500 / TICK_MS, /* with no frame for so long, the last one is repeated */
    BLACK_TICKS = 3000 / TICK_MS, /* and from then on, black is sent */
    STALL_TICKS = 5000 / TICK_MS, /* and then the camera is opened afresh */
    RETRY_TICKS = 1000 / TICK_MS,
};

typedef struct {
    GMainLoop *loop;
    GError **error;
    const char *name, *port;
    GstDevice *camera; /* NULL while it is unplugged */
    const Mode *mode;
    Grader *grader;
    GPtrArray *outputs;
    gboolean has_twin; /* another camera has been seen with its name and mode */

    Capture *capture;   /* NULL while the camera is off */
    gboolean streaming; /* this capture has had a frame */
    gboolean working;   /* and one that could be graded */
    char *failure;      /* of the last capture */
    gboolean said_failure;
    GstBuffer *last, *black;

    guint timer;
    int unwatched_ticks, frameless_ticks;
    int waited_ticks; /* since the camera last opened, closed or sent a frame */

    struct {
        int ticks, frames;
        GstClockTime start, busy;
    } meter;
} Relay;

static void send_frame(const Relay *relay, GstBuffer *frame)
{
    for (guint i = 0; i < relay->outputs->len; i++) {
        Output *output = relay->outputs->pdata[i];
        output->write(output, frame);
    }
}

static gboolean is_watched(const Relay *relay)
{
    for (guint i = 0; i < relay->outputs->len; i++)
        if (((const Output *)relay->outputs->pdata[i])->watched)
            return TRUE;
    return FALSE;
}

static void fail(const Relay *relay, const GError *error)
{
    if (!*relay->error)
        *relay->error = g_error_copy(error);
    g_main_loop_quit(relay->loop);
}

static void close_camera(Relay *relay, const char *failure)
{
    g_free(relay->failure);
    relay->failure = g_strdup(failure);
    g_clear_pointer(&relay->capture, capture_free);
    relay->streaming = relay->working = FALSE;
    relay->waited_ticks = 0;
}

static void on_frame(void *data, GstSample *sample)
{
    Relay *relay = data;
    g_autoptr(GError) error = NULL;

    if (!relay->streaming)
        grader_restart(relay->grader, sample);
    relay->streaming = TRUE;

    g_autoptr(GstBuffer) frame = grader_process(relay->grader, sample, &error);
    if (error)
        fail(relay, error);
    if (!frame)
        return;
    if (!relay->working)
        say("The camera is on");
    relay->working = TRUE;
    send_frame(relay, frame);
    gst_buffer_replace(&relay->last, frame);
    relay->frameless_ticks = relay->waited_ticks = 0;
    relay->said_failure = FALSE;
    relay->meter.frames++;
    relay->meter.busy += gst_util_get_timestamp() - GST_BUFFER_PTS(gst_sample_get_buffer(sample));
}

static void on_failure(void *data, const GError *error)
{
    close_camera(data, error->message);
}

static void open_camera(Relay *relay)
{
    static const CaptureEvents events = {on_frame, on_failure};
    g_autoptr(GError) error = NULL;

    /* Said only now, as unplugging also shows as a failure at first. PipeWire does not tell a busy
     * camera from a broken one. */
    if (relay->failure && !relay->said_failure) {
        say("%s is busy or has failed (%s). Close the program that uses it, or "
            "choose " OUTPUT_NAME " there. If none does, plug it in again. Still trying",
            relay->name, relay->failure);
        relay->said_failure = TRUE;
    }
    relay->waited_ticks = 0;
    relay->capture = capture_new(relay->camera, relay->mode, &events, relay, &error);
    if (error)
        fail(relay, error);
}

static void show_status(Relay *relay)
{
    const GstClockTime now = gst_util_get_timestamp();
    const double frames = relay->meter.frames;

    if (!relay->camera)
        terminal_set_status("Camera unplugged");
    else if (!relay->timer)
        terminal_set_status("Nobody is watching");
    else if (!relay->meter.frames)
        terminal_set_status("Waiting for the camera");
    else
        terminal_set_status("%.1f fps  %.1f ms a frame",
                            frames * GST_SECOND / (double)(now - relay->meter.start),
                            (double)relay->meter.busy / GST_MSECOND / frames);
    memset(&relay->meter, 0, sizeof relay->meter);
    relay->meter.start = now;
}

/* The next viewer must not see the last one's picture, which a loopback device would keep. */
static void rest(Relay *relay)
{
    g_clear_handle_id(&relay->timer, g_source_remove);
    close_camera(relay, NULL);
    gst_buffer_replace(&relay->last, relay->black);
    send_frame(relay, relay->black);
    relay->frameless_ticks = 0;
    relay->said_failure = FALSE;
    show_status(relay);
}

static gboolean tick(void *data)
{
    Relay *relay = data;

    relay->unwatched_ticks = is_watched(relay) ? 0 : relay->unwatched_ticks + 1;
    if (relay->unwatched_ticks >= LINGER_TICKS) {
        rest(relay);
        say("Nobody is watching, so the camera is off");
        return G_SOURCE_REMOVE;
    }
    if (++relay->frameless_ticks >= REPEAT_TICKS)
        send_frame(relay, relay->frameless_ticks < BLACK_TICKS ? relay->last : relay->black);

    relay->waited_ticks++;
    if (relay->capture && relay->waited_ticks >= STALL_TICKS)
        close_camera(relay, relay->streaming && !relay->working
                                ? "its pictures are damaged; another --size may help"
                                : "it sends no pictures");
    else if (!relay->capture && relay->camera && relay->waited_ticks >= RETRY_TICKS)
        open_camera(relay);

    if (++relay->meter.ticks >= STATUS_TICKS)
        show_status(relay);
    return G_SOURCE_CONTINUE;
}

static gboolean follow_outputs(void *data)
{
    Relay *relay = data;

    for (guint i = relay->outputs->len; i-- > 0;) {
        const Output *output = relay->outputs->pdata[i];

        if (output->error && (output->is_vital || relay->outputs->len == 1)) {
            fail(relay, output->error);
        } else if (output->error) {
            say("%s", output->error->message);
            g_ptr_array_remove_index(relay->outputs, i);
        }
    }
    if (is_watched(relay) && !relay->timer) {
        relay->timer = g_timeout_add(TICK_MS, tick, relay);
        if (relay->camera)
            open_camera(relay);
        show_status(relay);
    }
    return G_SOURCE_CONTINUE;
}

/* A camera that comes back may be in another port, so it is known by its name, unless it has a
 * twin. No other camera stands in for it, as that might show what the user does not mean to. */
static gboolean follow_cameras(G_GNUC_UNUSED GstBus *bus, GstMessage *message, void *data)
{
    Relay *relay = data;
    g_autoptr(GstDevice) device = NULL;

    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_DEVICE_REMOVED) {
        gst_message_parse_device_removed(message, &device);
        if (device != relay->camera) {
            relay->has_twin |= camera_is_like(device, relay->name, relay->mode);
            return G_SOURCE_CONTINUE;
        }
        relay->port = camera_port(device);
        close_camera(relay, NULL);
        gst_clear_object(&relay->camera);
        say("%s is unplugged. Waiting for it to come back", relay->name);
        show_status(relay);
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_DEVICE_ADDED && !relay->camera) {
        gst_message_parse_device_added(message, &device);
        if (!camera_is_like(device, relay->name, relay->mode) ||
            (relay->has_twin && !g_str_equal(camera_port(device), relay->port)))
            return G_SOURCE_CONTINUE;
        relay->camera = g_steal_pointer(&device);
        say("%s is back", relay->name);
        show_status(relay);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch_once(GSource *source, GSourceFunc callback, void *data)
{
    g_source_set_ready_time(source, -1);
    return callback(data);
}

gboolean relay_run(GMainLoop *loop, GstDevice *camera, const Mode *mode, Grader *grader,
                   GPtrArray *outputs, GError **error)
{
    static GSourceFuncs when_woken = {.dispatch = dispatch_once};
    g_autoptr(GSource) changed = g_source_new(&when_woken, sizeof(GSource));
    g_autoptr(GstBus) cameras = gst_device_monitor_get_bus(cameras_monitor());
    g_autoptr(GstBuffer) black = grader_black_frame(grader);
    Relay relay = {
        loop,   error,   camera_name(camera), camera_port(camera), gst_object_ref(camera), mode,
        grader, outputs, .black = black};

    g_source_set_callback(changed, follow_outputs, &relay, NULL);
    g_source_set_ready_time(changed, 0);
    g_source_attach(changed, NULL);
    for (guint i = 0; i < outputs->len; i++)
        ((Output *)outputs->pdata[i])->changed = changed;
    gst_bus_add_watch(cameras, follow_cameras, &relay);

    rest(&relay);
    g_main_loop_run(loop);
    rest(&relay);

    gst_bus_remove_watch(cameras);
    g_source_destroy(changed);
    gst_clear_buffer(&relay.last);
    gst_clear_object(&relay.camera);
    return !*error;
}
