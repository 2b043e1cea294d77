/* Wall time per frame through the elements on a GPU, beside a copy on the device.
 *
 * Frames move and are refreshed between pushes, outside the timed part, so that an element that
 * works in place always has real work. */
#include "tests/support/harness.h"

#include "engine/regrade.h"
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

enum { WARM_UP = 60, FRAMES = 1200, SOURCES = 2, STREAMS = 64, KERNEL_RUNS = 500 };

#define NO_DENOISING "denoise=0" /* which only lpfenhance has */

static const char *const elements[] = {"lpfenhance", "cairunfilter look-hint=nashville"};
static GstCudaContext *context;
static const char *only = ""; /* a part of the names of the rows to print */

static double now_ms(void)
{
    return (double)gst_util_get_timestamp() / GST_MSECOND;
}

static GstBuffer *acquire(GstBufferPool *pool)
{
    GstBuffer *buffer = NULL;

    g_assert_true(gst_buffer_pool_set_active(pool, TRUE) &&
                  gst_buffer_pool_acquire_buffer(pool, &buffer, NULL) == GST_FLOW_OK);
    return buffer;
}

typedef struct {
    GstVideoInfo info;
    gboolean on_device;
    GstHarness *harness;
    GstBufferPool *pool; /* in system memory, the one that the element offers */
    GstBuffer *sources[SOURCES];
    CUstream stream;
    int pushed;
} Feed;

static void copy_frame(const Feed *feed, GstBuffer *to, GstBuffer *from, gboolean on_device)
{
    const GstMapFlags where = on_device ? GST_MAP_CUDA : 0;
    GstVideoFrame in, out;

    g_assert_true(gst_video_frame_map(&in, &feed->info, from, GST_MAP_READ | where));
    g_assert_true(gst_video_frame_map(&out, &feed->info, to, GST_MAP_WRITE | where));
    if (on_device) {
        gst_cuda_context_push(context);
        cuMemcpyAsync((CUdeviceptr)out.data[0], (CUdeviceptr)in.data[0], gst_buffer_get_size(from),
                      feed->stream);
        cuStreamSynchronize(feed->stream);
        gst_cuda_context_pop(NULL);
    } else {
        gst_video_frame_copy(&out, &in);
    }
    gst_video_frame_unmap(&in);
    gst_video_frame_unmap(&out);
}

static Feed feed_new(const char *description, int width, int height, gboolean on_device)
{
    Feed feed = {video_info("NV12", width, height, NULL), on_device,
                 harness_new(description, NULL)};
    g_autoptr(GstContext) offer = gst_context_new_cuda_context(context);
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&feed.info);

    gst_element_set_context(feed.harness->element, offer);
    if (on_device)
        gst_caps_set_features_simple(
            caps, gst_caps_features_new(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY, NULL));
    gst_harness_set_src_caps(feed.harness, gst_caps_ref(caps));
    if (on_device) {
        feed.pool = gst_cuda_buffer_pool_new(context);
        GstStructure *config = gst_buffer_pool_get_config(feed.pool);
        gst_buffer_pool_config_set_params(config, caps, (guint)feed.info.size, 0, 0);
        gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
        g_assert_true(gst_buffer_pool_set_config(feed.pool, config));
    } else {
        g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
        g_assert_true(gst_pad_peer_query(feed.harness->srcpad, query));
        gst_query_parse_nth_allocation_pool(query, 0, &feed.pool, NULL, NULL, NULL);
    }

    for (int i = 0; i < SOURCES; i++) {
        static GstBuffer *pictures[2][SOURCES];
        GstBuffer **picture = &pictures[height > 1080][i];
        if (!*picture) {
            g_autoptr(GstBuffer) dim = dim_buffer(&feed.info, 1);
            g_autoptr(Picture) still = picture_from_buffer(dim, &feed.info),
                               flickered = picture_scaled(still, 1 + 0.04 * i);
            *picture = buffer_from_picture(flickered, &feed.info);
        }
        feed.sources[i] = acquire(feed.pool);
        copy_frame(&feed, feed.sources[i], *picture, FALSE);
    }
    gst_cuda_context_push(context);
    cuStreamCreate(&feed.stream, CU_STREAM_NON_BLOCKING);
    gst_cuda_context_pop(NULL);
    return feed;
}

static void feed_clear(Feed *feed)
{
    harness_free(feed->harness);
    for (int i = 0; i < SOURCES; i++)
        gst_buffer_unref(feed->sources[i]);
    gst_buffer_pool_set_active(feed->pool, FALSE);
    gst_object_unref(feed->pool);
    cuStreamDestroy(feed->stream);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feed, feed_clear)

/* The mean milliseconds that the element takes. */
static double feed_run(Feed *feed, int frames)
{
    double spent = 0;

    for (int i = 0; i < frames; i++, feed->pushed++) {
        GstBuffer *buffer = acquire(feed->pool);
        copy_frame(feed, buffer, feed->sources[feed->pushed % SOURCES], feed->on_device);
        GST_BUFFER_PTS(buffer) = feed->pushed * GST_SECOND / 30;

        const double start = now_ms();
        g_assert_cmpint(gst_harness_push(feed->harness, buffer), ==, GST_FLOW_OK);
        gst_buffer_unref(gst_harness_pull(feed->harness));
        spent += now_ms() - start;
    }
    return spent / frames;
}

/* cairunfilter would soon find no look in a made-up picture, and pass it through. Its heat map
 * makes it render every frame all the same, for a little more work. */
static char *describe(int element, const char *settings)
{
    if (g_str_equal(settings, NO_DENOISING) && element)
        settings = "";
    return g_strdup_printf("%s %s%s", elements[element], settings, element ? " view=heatmap" : "");
}

static double element_ms(int element, const char *settings, int width, int height,
                         gboolean on_device)
{
    g_autofree char *description = describe(element, settings);
    g_auto(Feed) feed = feed_new(description, width, height, on_device);

    feed_run(&feed, WARM_UP);
    return feed_run(&feed, on_device ? FRAMES : FRAMES / 6);
}

/* Back to back on one stream, so that the time is the device's. With no element, a copy is timed.
 */
static double kernel_ms(int element, int width, int height)
{
    g_auto(Feed) feed = feed_new("lpfenhance", width, height, TRUE);
    g_autoptr(RegradeModel) model =
        regrade_model_load(element == 1 ? REGRADE_TASK_UNFILTER : REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(RegradeStream) stream = regrade_stream_new(
        model, &(RegradeOptions){.cuda_context = gst_cuda_context_get_handle(context)}, NULL);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;
    GstVideoFrame mapped[SOURCES];
    RegradeFrame frames[SOURCES];
    RegradeReport report;

    for (int i = 0; i < SOURCES; i++) {
        g_assert_true(gst_video_frame_map(&mapped[i], &feed.info, feed.sources[i],
                                          GST_MAP_READWRITE | GST_MAP_CUDA));
        frames[i] = (RegradeFrame){REGRADE_FORMAT_NV12,
                                   width,
                                   height,
                                   {mapped[i].data[0], mapped[i].data[1]},
                                   {mapped[i].info.stride[0], mapped[i].info.stride[1]},
                                   .range = REGRADE_RANGE_LIMITED,
                                   .memory = REGRADE_MEMORY_CUDA,
                                   .cuda_stream = feed.stream};
    }
    settings.look = "nashville";
    settings.denoise = 0;
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    g_assert_true(regrade_stream_analyse(stream, &frames[0], 0, &report, NULL) &&
                  report.changes_frame);

    gst_cuda_context_push(context);
    const double start = now_ms();
    for (int run = 0; run < KERNEL_RUNS; run++) {
        if (element < 0)
            cuMemcpyAsync((CUdeviceptr)frames[1].data[0], (CUdeviceptr)frames[0].data[0],
                          feed.info.size, feed.stream);
        else
            g_assert_true(regrade_stream_render(stream, &frames[0], &frames[1], NULL));
    }
    cuStreamSynchronize(feed.stream);
    const double spent = now_ms() - start;
    gst_cuda_context_pop(NULL);
    for (int i = 0; i < SOURCES; i++)
        gst_video_frame_unmap(&mapped[i]);
    return spent / KERNEL_RUNS;
}

static void print_row(const char *name, const char *settings, gboolean on_device)
{
    if (!strstr(name, only))
        return;
    g_print("| %s |", name);
    for (int i = 0; i < 4; i++) {
        const int scale = 1 + i / 2;
        g_print(" %.3f |", settings
                               ? element_ms(i % 2, settings, 1920 * scale, 1080 * scale, on_device)
                               : kernel_ms(on_device ? i % 2 : -1, 1920 * scale, 1080 * scale));
    }
    g_print("\n");
}

static double free_megabytes(void)
{
    size_t available = 0, total = 0;

    gst_cuda_context_push(context);
    cuMemGetInfo(&available, &total);
    gst_cuda_context_pop(NULL);
    return (double)available / 1e6;
}

static void *run_stream(void *feed)
{
    feed_run(feed, FRAMES / 2);
    return NULL;
}

/* The time includes the copy that refreshes each frame. */
static void print_many_streams(int element)
{
    g_autofree char *description = describe(element, "");
    Feed feeds[STREAMS];
    GThread *threads[STREAMS];

    for (int i = 0; i < STREAMS; i++) {
        feeds[i] = feed_new(description, 1920, 1080, TRUE);
        g_autoptr(GstBuffer) spare =
            acquire(feeds[i].pool); /* so that frames are all allocated by now */
        copy_frame(&feeds[i], spare, feeds[i].sources[0], TRUE);
        copy_frame(&feeds[i], spare, feeds[i].sources[1], TRUE);
    }
    feed_run(&feeds[0], WARM_UP);
    const double before = free_megabytes();
    for (int i = 1; i < STREAMS; i++)
        feed_run(&feeds[i], WARM_UP);
    const double each = (before - free_megabytes()) / (STREAMS - 1), start = now_ms();

    for (int i = 0; i < STREAMS; i++)
        threads[i] = g_thread_new("stream", run_stream, &feeds[i]);
    for (int i = 0; i < STREAMS; i++)
        g_thread_join(threads[i]);
    g_print("%s: %d streams of 1080p run at %.0f frames a second in all, with %.1f MB for each "
            "further one\n",
            element ? "cairunfilter" : "lpfenhance", STREAMS,
            STREAMS * FRAMES * 500.0 / (now_ms() - start), each);
    for (int i = 0; i < STREAMS; i++)
        feed_clear(&feeds[i]);
}

int main(int argc, char **argv)
{
    only = argc > 1 ? argv[1] : only;
    gst_init(NULL, NULL);
    g_assert_true(gst_cuda_load_library() && cuInit(0) == CUDA_SUCCESS);
    gst_cuda_memory_init_once();
    context = gst_cuda_context_new(0);

    g_print("| ms per NV12 frame | 1080p enhance | 1080p unfilter | 4K enhance | 4K unfilter "
            "|\n|---|---|---|---|---|\n");
    print_row("Copy on the device", NULL, FALSE);
    print_row("Render kernel alone", NULL, TRUE);
    print_row("CUDA memory, default settings", "", TRUE);
    print_row("CUDA memory, no denoising", NO_DENOISING, TRUE);
    print_row("CUDA memory, `interval=1`", "interval=1", TRUE);
    print_row("System memory, from our pinned pool", "backend=cuda", FALSE);
    for (int element = 0; element < 2 && strstr("streams", only); element++)
        print_many_streams(element);
    gst_object_unref(context);
    return 0;
}
