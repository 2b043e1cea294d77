/* Time per frame on the CPU, through the elements, beside a copy, videobalance and ffmpeg.
 *
 *   bench-cpu [TABLE...]     peers, denoise, formats, sizes, views, start; all if none is named
 *
 * Every figure is the best of a few rounds, on one core unless it says otherwise. */
#include "kernels/cpu.h"
#include "tests/support/files.h"
#include "tests/support/harness.h"

#include <malloc.h>
#include <sched.h>

enum {
    ROUNDS = 5,
    CADENCE = 6,        /* frames per prediction */
    DENOISE_ROUND = 30, /* frames: a multiple of that */
};

#define ENHANCE "lpfenhance backend=cpu denoise=0"
#define DENOISE "lpfenhance backend=cpu"
/* A hint outweighs a few predictions, and each round is short and starts from it. This look has a
 * vignette, and so takes every stage of the render. */
#define LOOK "toaster"
#define UNFILTER "cairunfilter backend=cpu look-hint=" LOOK

static cpu_set_t all_cores;

static void use_cores(int count)
{
    cpu_set_t cores;

    CPU_ZERO(&cores);
    for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&cores) < count; core++)
        if (CPU_ISSET(core, &all_cores))
            CPU_SET(core, &cores);
    g_assert_cmpint(sched_setaffinity(0, sizeof cores, &cores), ==, 0);
}

static double now_ms(void)
{
    return (double)gst_util_get_timestamp() / GST_MSECOND;
}

static int rounds_for(const GstVideoInfo *info)
{
    return ROUNDS * (info->height > 1080 ? 2 : 6);
}

/* Each frame is freshly written, as a decoder's is. With no description, that copy is what is
 * timed. */
static double frame_ms(const char *description, const GstVideoInfo *info, gboolean must_change)
{
    g_autoptr(GstHarness) harness = harness_new(description ? description : "identity", info);
    g_autoptr(GstBuffer) source = dim_buffer(info, 1), frame = gst_buffer_copy_deep(source);
    double best = INFINITY;
    GstMapInfo map;

    g_assert_true(gst_buffer_map(source, &map, GST_MAP_READ));
    for (int round = 0; round < rounds_for(info); round++) {
        double spent = 0;
        harness_flush(harness);
        for (int i = 0; i < CADENCE; i++) {
            const double before_copy = now_ms();
            gst_buffer_fill(frame, 0, map.data, map.size);
            GST_BUFFER_PTS(frame) = i * GST_SECOND / 30;
            const double start = description ? now_ms() : before_copy;
            frame = gst_harness_push_and_pull(harness, frame);
            spent += now_ms() - start;
            g_assert_true(round ||
                          (gst_buffer_memcmp(frame, 0, map.data, map.size) != 0) == must_change);
        }
        best = MIN(best, spent / CADENCE);
    }
    gst_buffer_unmap(source, &map);
    return best;
}

/* The same through the C library, for NV12. */
static double library_ms(RegradeTask task, const GstVideoInfo *info)
{
    g_autoptr(RegradeModel) model = regrade_model_load(task, NULL, NULL);
    g_autoptr(RegradeStream) stream =
        regrade_stream_new(model, &(RegradeOptions){REGRADE_BACKEND_CPU}, NULL);
    g_autoptr(GstBuffer) source = dim_buffer(info, 1);
    g_autofree guint8 *pixels = g_malloc(info->size);
    const RegradeFrame frame = {REGRADE_FORMAT_NV12,
                                info->width,
                                info->height,
                                {pixels, pixels + info->offset[1]},
                                {info->stride[0], info->stride[1]}};
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;
    RegradeReport report;
    double best = INFINITY;

    settings.look_hint = LOOK;
    settings.denoise = 0;
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    for (int round = 0; round < rounds_for(info); round++) {
        double spent = 0;
        regrade_stream_reset(stream);
        for (int i = 0; i < CADENCE; i++) {
            gst_buffer_extract(source, 0, pixels, info->size);
            const double start = now_ms();
            g_assert_true(
                regrade_stream_analyse(stream, &frame, i * GST_SECOND / 30, &report, NULL) &&
                report.changes_frame && regrade_stream_render(stream, &frame, &frame, NULL));
            spent += now_ms() - start;
        }
        best = MIN(best, spent / CADENCE);
    }
    return best;
}

static double ffmpeg_run_ms(const char *path, const char *filter, const char *frames)
{
    g_autofree char *chain = g_strconcat(filter, ",format=nv12", NULL);
    const char *argv[] = {"ffmpeg",    "-v",
                          "error",     "-filter_threads",
                          "1",         "-stream_loop",
                          "-1",        "-f",
                          "rawvideo",  "-pix_fmt",
                          "nv12",      "-s",
                          "1920x1080", "-i",
                          path,        "-vf",
                          chain,       "-frames:v",
                          frames,      "-f",
                          "null",      "-",
                          NULL};
    double best = INFINITY;

    for (int round = 0; round < 3; round++) {
        const double start = now_ms();
        int status = 0;
        g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                                   NULL, &status, NULL) &&
                      !status);
        best = MIN(best, now_ms() - start);
    }
    return best;
}

static double ffmpeg_ms(const char *filter, const GstVideoInfo *info)
{
    g_autoptr(GstBuffer) frame = dim_buffer(info, 1);
    g_autofree void *bytes = g_malloc(info->size);

    gst_buffer_extract(frame, 0, bytes, info->size);
    g_autofree char *path = temporary_file("frame", bytes, (gssize)info->size);
    return (ffmpeg_run_ms(path, filter, "40") - ffmpeg_run_ms(path, "null", "40")) / 40;
}

static void print_row(const char *name, double enhance, double unfilter, double yardstick)
{
    g_print("| %s | %.2f | %.2f | %.2f | %.2f |\n", name, enhance, unfilter, yardstick / enhance,
            yardstick / unfilter);
}

static void print_both(const char *name, const char *settings, const GstVideoInfo *info,
                       double yardstick)
{
    g_autofree char *enhance = g_strconcat(ENHANCE " ", settings, NULL),
                    *unfilter = g_strconcat(UNFILTER " ", settings, NULL);

    print_row(name, frame_ms(enhance, info, TRUE), frame_ms(unfilter, info, TRUE), yardstick);
}

static void print_header(const char *name, const char *ratio)
{
    g_print("\n| %s | enhance, ms | unfilter, ms | enhance, %s | unfilter, %s "
            "|\n|---|---|---|---|---|\n",
            name, ratio, ratio);
}

static void table_peers(void)
{
    const GstVideoInfo info = video_info("NV12", 1920, 1080, NULL);
    const double normalize = ffmpeg_ms("normalize", &info);
    const RgKernels *targets[RG_MAX_KERNELS];

    g_print("\n1080p NV12, ms: copy %.2f, videobalance %.2f, ffmpeg normalize %.1f, ffmpeg lut3d "
            "%.1f, cairunfilter with no look found %.2f\n",
            frame_ms(NULL, &info, FALSE),
            frame_ms("videobalance contrast=1.2 saturation=1.2", &info, TRUE), normalize,
            ffmpeg_ms("lut3d", &info),
            frame_ms("cairunfilter backend=cpu look-hint=none", &info, FALSE));
    print_header("1080p NV12", "times normalize");
    rg_kernels_list(targets);
    for (int i = 0; targets[i + 1]; i++) {
        g_autofree char *every_frame = g_strconcat(targets[i]->name, ", `interval=1`", NULL);
        g_setenv("REGRADE_CPU", targets[i]->name, TRUE);
        print_both(targets[i]->name, "", &info, normalize);
        print_both(every_frame, "interval=1", &info, normalize);
        const double even = frame_ms("cairunfilter backend=cpu look-hint=nashville", &info, TRUE);
        g_print("| %s, a look with no vignette | | %.2f | | %.2f |\n", targets[i]->name, even,
                normalize / even);
    }
    g_unsetenv("REGRADE_CPU");
    print_row("the C library", library_ms(REGRADE_TASK_ENHANCE, &info),
              library_ms(REGRADE_TASK_UNFILTER, &info), normalize);
}

/* What denoising adds once it has a history, on frames that differ by their noise. */
static double denoising_ms(const GstVideoInfo *info)
{
    g_autoptr(GstHarness) with = harness_new(DENOISE, info), without = harness_new(ENHANCE, info);
    g_autoptr(Picture) scene = scene_new(info->width, info->height, 1, 0.3);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
    double best[2] = {INFINITY, INFINITY};

    for (guint32 i = 0; i < 3; i++) {
        g_autoptr(Picture) noisy = picture_with_noise(scene, 2, i);
        g_ptr_array_add(frames, buffer_from_picture(noisy, info));
    }
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double spent = 0;
        for (int i = 0; i < DENOISE_ROUND; i++) {
            GstBuffer *frame = gst_buffer_copy_deep(frames->pdata[i % 3]);
            GST_BUFFER_PTS(frame) = (round / 2 * DENOISE_ROUND + i) * GST_SECOND / 30;
            const double start = now_ms();
            frame = gst_harness_push_and_pull(round % 2 ? with : without, frame);
            spent += now_ms() - start;
            gst_buffer_unref(frame);
        }
        best[round % 2] = MIN(best[round % 2], spent / DENOISE_ROUND);
    }
    return best[1] - best[0];
}

static void print_denoising(const char *target, const char *format, int height, double hqdn3d)
{
    const GstVideoInfo info = video_info(format, height * 16 / 9, height, NULL);

    g_setenv("REGRADE_CPU", target, TRUE);
    const double added = denoising_ms(&info);
    g_print("| %s, %s, %dp | %.2f | %.2f |\n", target, format, height, added,
            hqdn3d * height * height / (1080 * 1080) / added);
    g_unsetenv("REGRADE_CPU");
}

static void table_denoise(void)
{
    const GstVideoInfo info = video_info("NV12", 1920, 1080, NULL);
    /* It takes planes, and the conversions are not its cost. */
    const double hqdn3d =
        ffmpeg_ms("format=yuv420p,hqdn3d", &info) - ffmpeg_ms("format=yuv420p", &info);
    const RgKernels *targets[RG_MAX_KERNELS];

    g_print("\n1080p 4:2:0, ms: ffmpeg hqdn3d %.1f\n\n| Denoising | adds, ms | times hqdn3d, per "
            "pixel |\n|---|---|---|\n",
            hqdn3d);
    rg_kernels_list(targets);
    for (int i = 0; targets[i + 1]; i++)
        print_denoising(targets[i]->name, "NV12", 1080, hqdn3d);
    print_denoising(targets[0]->name, "YUY2", 1080, hqdn3d);
    print_denoising(targets[0]->name, "RGBx", 1080, hqdn3d);
    print_denoising(targets[0]->name, "NV12", 360, hqdn3d);
    print_denoising(targets[0]->name, "NV12", 2160, hqdn3d);
}

static void table_formats(void)
{
    const GstVideoInfo nv12 = video_info("NV12", 1920, 1080, NULL);
    const double enhance = frame_ms(ENHANCE, &nv12, TRUE),
                 unfilter = frame_ms(UNFILTER, &nv12, TRUE);

    print_header("1080p", "over NV12");
    for (const char *const *format = all_formats; *format; format++) {
        const GstVideoInfo info = video_info(*format, 1920, 1080, NULL);
        const double first = frame_ms(ENHANCE, &info, TRUE),
                     second = frame_ms(UNFILTER, &info, TRUE);
        g_print("| %s | %.2f | %.2f | %.2f | %.2f |\n", *format, first, second, first / enhance,
                second / unfilter);
    }
}

static void table_sizes(void)
{
    static const int sizes[][2] = {{640, 360},   {854, 480},   {1280, 720},  {1366, 768},
                                   {1080, 1920}, {1920, 1080}, {3840, 2160}, {7680, 4320}};

    print_header("NV12", "pixels per ns");
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const GstVideoInfo info = video_info("NV12", sizes[i][0], sizes[i][1], NULL);
        for (int threads = 1; threads <= MIN(CPU_COUNT(&all_cores), 2); threads++) {
            g_autofree char *name = g_strdup_printf("%dx%d%s", info.width, info.height,
                                                    threads > 1 ? ", two threads" : "");
            use_cores(threads);
            print_both(name, "threads=2", &info, info.width * info.height / 1e6);
        }
    }
    use_cores(1);
}

static void table_views(void)
{
    const GstVideoInfo info = video_info("NV12", 1920, 1080, NULL);

    print_header("1080p NV12", "pixels per ns");
    print_both("`view=split`", "view=split", &info, 1920 * 1080 / 1e6);
    print_both("`view=heatmap`", "view=heatmap", &info, 1920 * 1080 / 1e6);
}

static double resident_megabytes(void)
{
    g_autofree char *status = NULL;

    g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    return g_ascii_strtod(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL) / 1024;
}

/* The first stream of a process also loads the plugin and the model. */
static void table_start(void)
{
    const GstVideoInfo info = video_info("NV12", 1920, 1080, NULL);
    g_autoptr(GstBuffer) source = dim_buffer(&info, 1);
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func((GDestroyNotify)harness_free);

    g_print("\n| 1080p stream | ms to the first frame | MB |\n|---|---|---|\n");
    for (int i = 0; i < 4; i++) {
        GstBuffer *frame = gst_buffer_copy_deep(source);
        malloc_trim(0);
        const double memory = resident_megabytes(), start = now_ms();
        g_ptr_array_add(running, harness_new(i % 2 ? UNFILTER : i ? DENOISE : ENHANCE, &info));
        frame = gst_harness_push_and_pull(running->pdata[i], frame);
        const double spent = now_ms() - start;
        g_print("| %d: %s | %.1f | %.1f |\n", i + 1,
                i % 2 ? "unfilter"
                : i   ? "enhance, denoising"
                      : "enhance",
                spent, resident_megabytes() - memory);
        gst_buffer_unref(frame);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } tables[] = {{"start", table_start},     {"peers", table_peers}, {"denoise", table_denoise},
                  {"formats", table_formats}, {"sizes", table_sizes}, {"views", table_views}};

    gst_init(NULL, NULL);
    g_assert_cmpint(sched_getaffinity(0, sizeof all_cores, &all_cores), ==, 0);
    use_cores(1);
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        if (argc == 1 || g_strv_contains((const char *const *)argv + 1, tables[i].name))
            tables[i].print();
    return 0;
}
