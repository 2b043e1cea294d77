/* libregrade with no GStreamer: enhances raw RGB video from standard input to standard output.
 *
 *     cc pipe.c $(pkg-config --cflags --libs regrade) -o pipe
 *     ffmpeg -i clip.mp4 -s 640x360 -pix_fmt rgb24 -f rawvideo - | ./pipe 640 360 >enhanced.rgb */
#include <regrade.h>
#include <stdio.h>

static gboolean enhance(RegradeStream *stream, const RegradeFrame *frame, GError **error)
{
    RegradeReport report;

    return regrade_stream_analyse(stream, frame, REGRADE_TIME_NONE, &report, error) &&
           (!report.changes_frame || regrade_stream_render(stream, frame, frame, error));
}

int main(int argc, char **argv)
{
    gint64 width = 0, height = 0;

    if (argc != 3 || !g_ascii_string_to_signed(argv[1], 10, 1, REGRADE_MAX_SIDE, &width, NULL) ||
        !g_ascii_string_to_signed(argv[2], 10, 1, REGRADE_MAX_SIDE, &height, NULL)) {
        g_printerr("Usage: %s WIDTH HEIGHT <in.rgb >out.rgb\n", argv[0]);
        return 2;
    }

    const size_t size = (size_t)(3 * width * height);
    g_autofree guint8 *pixels = g_malloc(size);
    const RegradeFrame frame = {
        .format = REGRADE_FORMAT_RGB,
        .width = (int)width,
        .height = (int)height,
        .data = {pixels},
        .stride = {3 * width},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, &error);
    g_autoptr(RegradeStream) stream = model ? regrade_stream_new(model, NULL, &error) : NULL;
    size_t got = 0;

    while (stream && (got = fread(pixels, 1, size, stdin)) == size)
        if (!enhance(stream, &frame, &error) || fwrite(pixels, 1, size, stdout) != size)
            break;
    if (error || got || fflush(stdout)) {
        g_printerr("%s\n", error ? error->message : "A frame was cut short");
        return 1;
    }
    return 0;
}
