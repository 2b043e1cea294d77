/* regrade-camera: a webcam through lpfenhance, offered as another camera.
 *
 *     capture -> grader -> outputs: PipeWire, a v4l2loopback device, a window
 *
 * The relay joins them. All but the capture run in the main loop, so there are no locks. */
#include "cameras.h"
#include "capture.h"
#include "commands/options.h"
#include "error.h"
#include "keys.h"
#include "outputs/output.h"
#include "relay.h"
#include "terminal.h"

#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

/* The plugin is linked in, so that it is found under any prefix and has the same settings. */
GST_PLUGIN_STATIC_DECLARE(regrade);

typedef struct {
    char *camera, *size, *loopback;
    gboolean preview, list, version;
    int width, height; /* 0 unless a size is given */
    Options options;
} Request;

static void request_clear(Request *request)
{
    g_free(request->camera);
    g_free(request->size);
    g_free(request->loopback);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static gboolean parse_side(const char *text, int *side)
{
    guint64 number = 0;
    const gboolean valid = g_ascii_string_to_unsigned(text, 10, 1, REGRADE_MAX_SIDE, &number, NULL);

    *side = (int)number;
    return valid;
}

static gboolean parse(Request *request, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"list", 'l', 0, G_OPTION_ARG_NONE, &request->list, "Show the cameras and their sizes"},
        {"camera", 'c', 0, G_OPTION_ARG_FILENAME, &request->camera,
         "A camera's number in the list, its path, or part of its name (the first)", "CAMERA"},
        {"size", 's', 0, G_OPTION_ARG_STRING, &request->size,
         "One of its sizes (the largest that is smooth, up to 1920x1080)", "WxH"},
        {"preview", 'p', 0, G_OPTION_ARG_NONE, &request->preview, "Show the result in a window"},
        {"loopback", 0, 0, G_OPTION_ARG_FILENAME, &request->loopback,
         "A v4l2loopback device to feed (the one labelled " OUTPUT_NAME ", if any)", "DEVICE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &request->version, "Show the version"},
        G_OPTION_ENTRY_NULL,
    };
    const Syntax syntax = {"", 0,
                           "Mends a webcam's picture, and offers it as a camera named " OUTPUT_NAME
                           ". In a terminal:\n" KEYS_HELP,
                           entries, 1U << REGRADE_TASK_ENHANCE};

    if (!options_parse(&request->options, &syntax, argc, argv, error))
        return FALSE;
    if (!request->size)
        return TRUE;
    g_auto(GStrv) sides = g_strsplit(request->size, "x", 0);
    return (g_strv_length(sides) == 2 && parse_side(sides[0], &request->width) &&
            parse_side(sides[1], &request->height)) ||
           FAIL_USAGE("--size takes a size such as 1280x720, not \"%s\"", request->size);
}

static void print_cameras(const GPtrArray *cameras)
{
    for (guint i = 0; i < cameras->len; i++) {
        GstDevice *camera = cameras->pdata[i];
        g_auto(Mode) mode = mode_choose(camera, 0, 0);
        g_autofree char *best = mode_describe(&mode), *sizes = mode_list_sizes(camera);

        g_print("%u. %s%s%s\n   Best mode: %s\n   Sizes: %s\n", i + 1, camera_name(camera),
                *camera_path(camera) ? ", at " : "", camera_path(camera), best, sizes);
    }
}

/* Adds the output, if it could be made. */
static gboolean add(GPtrArray *outputs, Output *output)
{
    if (output)
        g_ptr_array_add(outputs, output);
    return output != NULL;
}

/* What the user asked for must work. Of the rest, any one is enough. */
static GPtrArray *open_outputs(const Request *request, GstDevice *camera, const GstVideoInfo *info,
                               GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(output_free);
    g_autofree char *loopback = request->loopback ? g_strdup(request->loopback) : loopback_find();
    g_autoptr(GError) no_loopback = NULL, no_pipewire = NULL;

    if (request->preview && !add(outputs, preview_output_new(info, error)))
        return NULL;
    if (loopback && add(outputs, loopback_output_new(info, loopback, &no_loopback)))
        say("Feeding %s", loopback);
    if (no_loopback && request->loopback)
        return FAIL_NULL("%s", no_loopback->message);
    if (no_loopback)
        say("%s", no_loopback->message);

    Output *pipewire = pipewire_output_new(info, &no_pipewire);
    if (pipewire)
        pipewire->is_vital = camera_is_from_pipewire(camera);
    if (add(outputs, pipewire))
        say("Offering the camera " OUTPUT_NAME " through PipeWire");
    else if (!outputs->len)
        return FAIL_NULL("%s", no_pipewire->message);
    else if (!loopback || no_loopback)
        say("%s", no_pipewire->message);
    return g_steal_pointer(&outputs);
}

static gboolean quit(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static gboolean serve(const Request *request, GstDevice *camera, GError **error)
{
    g_auto(Mode) mode = mode_choose(camera, request->width, request->height);
    if (!mode.caps) {
        g_autofree char *sizes = mode_list_sizes(camera);
        return FAIL("%s has no size %s. It has %s", camera_name(camera), request->size, sizes);
    }
    if (cameras_have_our_node())
        return FAIL("Another regrade-camera is running. Choose " OUTPUT_NAME
                    " in your program, or end that one first");
    g_autoptr(Grader) grader =
        grader_new(&mode, &request->options.configs[REGRADE_TASK_ENHANCE], error);
    if (!grader)
        return FALSE;

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_autofree char *description = mode_describe(&mode);
    g_unix_signal_add(SIGINT, quit, loop);
    g_unix_signal_add(SIGTERM, quit, loop);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as nohup leaves it */
        g_unix_signal_add(SIGHUP, quit, loop);
    say("Using %s: %s", camera_name(camera), description);

    g_autoptr(GPtrArray) outputs = open_outputs(request, camera, &grader->info, error);
    if (!outputs)
        return FALSE;
    terminal_start(G_OBJECT(grader->enhancer), loop);
    const gboolean succeeded = relay_run(loop, camera, &mode, grader, outputs, error);
    terminal_stop();
    capture_finish();
    return succeeded;
}

static gboolean run(int argc, char **argv, GError **error)
{
    g_auto(Request) request = {0};

    if (!parse(&request, argc, argv, error))
        return FALSE;
    if (request.version)
        return puts("regrade-camera " VERSION) >= 0;

    terminal_init();
    if (!gst_init_check(NULL, NULL, error))
        return FALSE;
    GST_PLUGIN_STATIC_REGISTER(regrade);

    g_autoptr(GPtrArray) cameras = cameras_list(request.loopback, error);
    if (cameras && request.list) {
        print_cameras(cameras);
        return TRUE;
    }
    GstDevice *camera = cameras ? cameras_find(cameras, request.camera, error) : NULL;
    return camera && serve(&request, camera, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    /* Only the character set, so that numbers have a decimal point everywhere. */
    (void)setlocale(LC_CTYPE, "");
    /* A log that is no longer read must not end a call. */
    (void)signal(SIGPIPE, SIG_IGN);
    if (run(argc, argv, &error))
        return EXIT_SUCCESS;
    if (error)
        say("regrade-camera: %s", error->message);
    return error && error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}
