/* The elements on CUDA against the CPU. Without a GPU or the emulator nearly all is skipped. */
#include "tests/support/files.h"
#include "tests/support/harness.h"
#include "tests/support/reference.h"

#include <dlfcn.h>
#include <gst/app/gstappsink.h>

#define REAL_CLIP "/usr/share/forensics-samples/original-files/movie1/VID_20191220_170832.mp4"

/* Holding a stream also keeps the context alive, which saves making it anew for each pipeline. */
#define NEEDS_GPU()                                                                                \
    g_autoptr(RegradeStream) gpu = cuda_stream_or_skip();                                          \
    if (!gpu)                                                                                      \
    return

static void test_render_is_within_one_level(void)
{
    static const int sizes[][2] = {{1, 1}, {2, 2}, {3, 5}, {33, 33}, {70, 19}, {1031, 6}, {8, 70}};
    static const double matrices[][2] = {
        {0.2126, 0.0722}, {0.299, 0.114}, {0.2627, 0.0593}, {0.212, 0.087}, {0.30, 0.11}};
    Dice dice = {{4, 5, 6}};
    NEEDS_GPU();

    for (int i = 0; i < RG_LAYOUT_COUNT * COLORIMETRIES; i++) {
        RgFrame in = random_frame(&dice, (RgLayoutName)(i / COLORIMETRIES), sizes[i % 7][0],
                                  sizes[i % 7][1], i % 2, matrices[i % 5][0], matrices[i % 5][1]);
        RgFrame out = frame_copy(&in);
        const RegradeFrame frame = public_frame(&out, (RegradeMatrix)(i % 5), i % 2);
        RgPlacedGrade placed = {.zoom = {1, 1}};
        RegradeReport report;

        for (int identity = 1; identity >= 0; identity--) {
            g_assert_true(regrade_stream_set_grade(gpu, (RegradeGrade *)&placed.grade, NULL));
            g_assert_true(regrade_stream_analyse(gpu, &frame, 0, &report, NULL));
            g_assert_true(regrade_stream_render(gpu, &frame, &frame, NULL));
            if (identity) {
                g_assert_true(frames_equal(&in, &out));
                random_grade(&dice, &placed.grade);
            }
        }
        const int level = rg_layouts[in.layout].depth > 12 ? 16 : 1;
        g_assert_cmpfloat(render_error(&in, &out, &placed, 1), <, level);
        frame_free(&in);
        frame_free(&out);
    }
}

/* One element, on the CPU and on the GPU. */
typedef struct {
    GstHarness *on_cpu, *on_gpu;
    GstVideoInfo info;
    int frames, moved; /* so far; and the most that the GPU has moved a sample */
} Pair;

static Pair pair_new(const char *element, bool cuda_memory)
{
    g_autofree char *on_cpu = g_strconcat(element, " backend=cpu", NULL);
    g_autofree char *on_gpu =
        cuda_memory ? in_cuda_memory(element) : g_strconcat(element, " backend=cuda", NULL);

    return (Pair){harness_new(on_cpu, NULL), harness_new(on_gpu, NULL)};
}

static void pair_clear(Pair *pair)
{
    g_assert_cmpint(pair->moved, >, 10);
    g_assert_null(harness_pop_text(pair->on_gpu, GST_MESSAGE_WARNING));
    harness_free(pair->on_cpu);
    harness_free(pair->on_gpu);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static void pair_set_info(Pair *pair, GstVideoInfo info)
{
    pair->info = info;
    harness_set_info(pair->on_cpu, &info);
    harness_set_info(pair->on_gpu, &info);
}

/* Takes the buffer. */
static void pair_compare(Pair *pair, GstBuffer *buffer)
{
    g_autoptr(GstBuffer) in = buffer, expected = process(pair->on_cpu, in, pair->frames),
                         found = process(pair->on_gpu, in, pair->frames);

    g_assert_cmpint(buffer_distance(expected, found, &pair->info), <=, one_level(&pair->info));
    pair->moved = MAX(pair->moved, buffer_distance(in, found, &pair->info));
    pair->frames++;
}

static void compare_events(const char *element, bool cuda_memory, GstVideoInfo info, int frames)
{
    g_auto(Pair) pair = pair_new(element, cuda_memory);

    pair_set_info(&pair, info);
    for (int i = 0; i < frames; i++)
        pair_compare(&pair, eventful_buffer(&info, i));
}

static gboolean takes_format(GstHarness *harness, const GstVideoInfo *info)
{
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info),
                       taken = gst_pad_peer_query_caps(harness->srcpad, caps);
    return !gst_caps_is_empty(taken);
}

/* One stream, whose caps change with each frame. */
static void compare_formats(const char *element, bool cuda_memory)
{
    g_auto(Pair) pair = pair_new(element, cuda_memory);

    for (const char *const *format = all_formats; *format; format++) {
        const GstVideoInfo plain = video_info(*format, 66, 38, NULL);
        const int colorimetries = GST_VIDEO_INFO_IS_YUV(&plain) ? COLORIMETRIES : 1;

        for (int i = 0; i < colorimetries && takes_format(pair.on_gpu, &plain); i++) {
            pair_set_info(&pair, colorimetries == 1
                                     ? plain
                                     : video_info(*format, 66, 38, all_colorimetries[i]));
            pair_compare(&pair, eventful_buffer(&pair.info, 2));
        }
    }
    g_assert_cmpint(pair.frames, >, 5 * COLORIMETRIES);
}

static void test_system_memory(const void *element)
{
    NEEDS_GPU();

    compare_events(element, false, video_info("I420", 130, 74, NULL), 24);
    compare_formats(element, false);
}

static void test_cuda_memory(const void *element)
{
    NEEDS_GPU();

    if (!has_cudaupload_or_skip())
        return;
    compare_events(element, true, video_info("NV12", 130, 74, NULL), 24);
    compare_formats(element, true);
}

/* A second of a phone's clip, with default settings. cairunfilter has a look to find first. */
static void test_real_clip(const void *element)
{
    const bool unfilters = g_str_has_prefix(element, "cair");
    const GstVideoInfo info = video_info("NV12", 320, 180, "colorimetry=bt709");
    g_autofree char *description = g_strconcat(
        "filesrc location=" REAL_CLIP " ! qtdemux ! h264parse ! avdec_h264 ! videoconvertscale ! "
        "video/x-raw,format=NV12,width=320,height=180,colorimetry=bt709 ! ",
        unfilters ? "lpfenhance backend=cpu grade-file=\"" SOURCE_ROOT "/examples/faded.json\" ! "
                  : "lpfenhance backend=cpu sensitivity=0 exposure=-2 ! ",
        "appsink name=sink sync=false max-buffers=1", NULL);
    NEEDS_GPU();

    if (!g_file_test(REAL_CLIP, G_FILE_TEST_EXISTS)) {
        g_test_skip("Debian's forensics-samples-files is not installed");
        return;
    }
    if (!has_cudaupload_or_skip())
        return;
    g_autoptr(GstElement) decoder = gst_object_ref_sink(gst_parse_launch(description, NULL));
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(decoder), "sink");
    g_auto(Pair) pair = pair_new(unfilters ? "cairunfilter" : "lpfenhance", true);

    pair_set_info(&pair, info);
    gst_element_set_state(decoder, GST_STATE_PLAYING);
    while (pair.frames < 30) {
        g_autoptr(GstSample) sample =
            gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 60 * GST_SECOND);
        g_assert_nonnull(sample);
        pair_compare(&pair, gst_buffer_ref(gst_sample_get_buffer(sample)));
    }
    gst_element_set_state(decoder, GST_STATE_NULL);
}

static GstPadProbeReturn keep_a_reference(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                          void *kept)
{
    gst_buffer_replace(kept, GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
}

static void test_shared_cuda_memory(void)
{
    NEEDS_GPU();

    if (!has_cudaupload_or_skip())
        return;
    g_auto(Pair) pair = pair_new("lpfenhance name=filter", true);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(harness_filter(pair.on_gpu), "sink");
    g_autoptr(GstBuffer) kept = NULL;

    pair_set_info(&pair, video_info("NV12", 130, 74, NULL));
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, keep_a_reference, &kept, NULL);
    for (int i = 0; i < 4; i++) {
        g_autoptr(GstBuffer) in = eventful_buffer(&pair.info, i);
        pair_compare(&pair, gst_buffer_ref(in));
        g_assert_cmpint(buffer_distance(kept, in, &pair.info), ==, 0);
    }
}

/* Swaps in memory that carries a stream, as a decoder's does from GStreamer 1.24 on and
 * cudaupload's does not. The calls are looked up, as this program is also run with later versions
 * than its own. */
static void put_on_a_stream(GstBuffer *buffer, const GstVideoInfo *info)
{
    void *library = dlopen("libgstcuda-1.0.so.0", RTLD_NOW | RTLD_NOLOAD);
    GstMiniObject *(*stream_new)(void *context) = NULL;
    GstMemory *(*allocate)(void *allocator, void *context, void *stream, const GstVideoInfo *info) =
        NULL;
    void *context = *(void **)(gst_buffer_peek_memory(buffer, 0) + 1); /* in a GstCudaMemory */

    *(void **)&stream_new = dlsym(library, "gst_cuda_stream_new");
    *(void **)&allocate = dlsym(library, "gst_cuda_allocator_alloc");
    if (stream_new) {
        GstMiniObject *stream = stream_new(context);
        gst_buffer_replace_all_memory(buffer, allocate(NULL, context, stream, info));
        gst_mini_object_unref(stream);
    }
    dlclose(library);
}

static GstPadProbeReturn overwrite_from_the_host(GstPad *pad, GstPadProbeInfo *info, void *picture)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    GstVideoFrame from, to;
    GstVideoInfo video;

    g_assert_true(gst_video_info_from_caps(&video, caps));
    put_on_a_stream(GST_PAD_PROBE_INFO_BUFFER(info), &video);
    g_assert_true(gst_video_frame_map(&from, &video, picture, GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&to, &video, GST_PAD_PROBE_INFO_BUFFER(info), GST_MAP_WRITE));
    g_assert_true(gst_video_frame_copy(&to, &from));
    gst_video_frame_unmap(&from);
    gst_video_frame_unmap(&to);
    return GST_PAD_PROBE_OK;
}

/* From GStreamer 1.24 on, what the host wrote is uploaded on the memory's stream with no wait. So
 * the element gets a frame with work still queued on it, as it does from a decoder. */
static void test_queued_work_is_waited_for(void)
{
    const GstVideoInfo info = video_info("NV12", 130, 74, NULL);
    NEEDS_GPU();

    if (!has_cudaupload_or_skip())
        return;
    g_autofree char *description = in_cuda_memory("lpfenhance name=filter smoothing=0");
    g_autoptr(GstHarness) harness = harness_new(description, &info);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(harness_filter(harness), "sink");
    g_autoptr(GstBuffer) stale = eventful_buffer(&info, 2), fresh = eventful_buffer(&info, 0);

    /* Starting the back end waits for the whole device, and so would hide a missing wait. */
    gst_buffer_unref(process(harness, stale, 0));
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, overwrite_from_the_host, fresh, NULL);
    g_autoptr(GstBuffer) found = process(harness, stale, 1),
                         expected = process_once("lpfenhance backend=cpu", &info, fresh);
    g_assert_cmpint(buffer_distance(expected, found, &info), <=, 1);
}

/* Given a pool, a decoder that lends out its surfaces stalls once a sink holds them all. */
static void test_no_cuda_pool_is_offered(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&info);
    NEEDS_GPU();

    if (!has_cudaupload_or_skip())
        return;
    g_autoptr(GstHarness) harness = harness_new("lpfenhance", NULL);
    gst_caps_set_features_simple(caps, gst_caps_features_from_string("memory:CUDAMemory"));
    gst_harness_set_src_caps(harness, gst_caps_ref(caps));
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    g_assert_true(gst_pad_peer_query(harness->srcpad, query));
    g_assert_cmpuint(gst_query_get_n_allocation_pools(query), ==, 0);
    g_assert_true(gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL));
}

static void test_fields(void)
{
    NEEDS_GPU();

    compare_events("lpfenhance", false, video_info("I420", 131, 75, "interlace-mode=interleaved"),
                   1);
}

/* Large enough for four bands, which are not all of one height. */
static void test_pinned_pool_and_bands(void)
{
    NEEDS_GPU();

    g_auto(Pair) pair = pair_new("lpfenhance", false);
    pair_set_info(&pair, video_info("NV12", 1950, 1079, NULL));
    g_autoptr(GstBuffer) dim = dim_buffer(&pair.info, 1), expected = process(pair.on_cpu, dim, 0);
    g_autoptr(GstBuffer) found =
        gst_harness_push_and_pull(pair.on_gpu, pooled_copy(pair.on_gpu, &pair.info, dim));

    g_assert_cmpint(buffer_distance(expected, found, &pair.info), <=, 1);
    pair.moved = buffer_distance(dim, found, &pair.info);
}

static void test_views(void)
{
    NEEDS_GPU();

    compare_events("lpfenhance view=split strength=0.7", false, video_info("YUY2", 67, 38, NULL),
                   1);
    compare_events("lpfenhance view=heatmap", false, video_info("RGB", 67, 38, NULL), 1);
}

/* Without a named look its network and its evidence decide, on the device. */
static void test_detection(void)
{
    NEEDS_GPU();

    compare_events("cairunfilter look-hint=sutro", false, video_info("RGBA", 160, 90, NULL), 24);
}

/* Its layers read more than fits in a block's shared memory at once. */
static void test_wide_model(void)
{
    NEEDS_GPU();

    RgLpfDesign design = RG_LPF_AS_RELEASED;
    design.width = 24;
    g_autoptr(RegradeModel) model =
        rg_model_new(rg_architecture("lpf-video"), (const char *const[]){NULL}, design, NULL);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);

    for (int i = 0; i < model->graph->weights; i++)
        model->weights[i] = (float)g_rand_double_range(rng, -0.08, 0.08);
    model->weights[rg_graph_offset(model->graph, "heads.bias")] = 5; /* opens the gate */
    g_autofree char *path = model_file("wide", model);
    g_autofree char *element = g_strconcat("lpfenhance model=", path, NULL);
    compare_events(element, false, video_info("RGBA64_LE", 66, 38, NULL), 1);
}

static void test_no_cuda_is_no_fault(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autofree char *modules = g_strdup(g_getenv("REGRADE_MODULE_PATH"));
    g_autoptr(RegradeModel) model = blank_model("deeplpf");
    g_autofree char *path = model_file("deeplpf", model);
    g_autofree char *automatic = g_strconcat("lpfenhance mode=full model=", path, NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);

    g_setenv("REGRADE_MODULE_PATH", "/nonexistent", TRUE);
    g_autoptr(GstHarness) on_cpu = harness_new(automatic, &info),
                          on_cuda = harness_new("lpfenhance backend=cuda", &info);
    gst_buffer_unref(process(on_cpu, in, 0));
    g_assert_null(harness_pop_text(on_cpu, GST_MESSAGE_WARNING));
    g_assert_cmpint(gst_harness_push(on_cuda, gst_buffer_ref(in)), ==, GST_FLOW_ERROR);
    g_autofree char *error = harness_pop_text(on_cuda, GST_MESSAGE_ERROR);
    g_assert_nonnull(strstr(error, "built or installed without"));
    g_setenv("REGRADE_MODULE_PATH", modules, TRUE);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/cuda/system-memory/render-is-within-one-level",
                    test_render_is_within_one_level);
    add_for_both("/cuda/system-memory/matches-the-cpu", test_system_memory);
    g_test_add_func("/cuda/system-memory/fields-match-the-cpu", test_fields);
    g_test_add_func("/cuda/system-memory/pinned-pool-and-bands-match-the-cpu",
                    test_pinned_pool_and_bands);
    g_test_add_func("/cuda/system-memory/views-match-the-cpu", test_views);
    g_test_add_func("/cuda/system-memory/detection-matches-the-cpu", test_detection);
    g_test_add_func("/cuda/system-memory/wide-model-matches-the-cpu", test_wide_model);
    g_test_add_func("/cuda/system-memory/no-cuda-is-no-fault", test_no_cuda_is_no_fault);
    add_for_both("/cuda/cuda-memory/made-up/matches-the-cpu", test_cuda_memory);
    add_for_both("/cuda/cuda-memory/real-clip-matches-the-cpu", test_real_clip);
    g_test_add_func("/cuda/cuda-memory/made-up/shared-buffer-is-not-written",
                    test_shared_cuda_memory);
    g_test_add_func("/cuda/cuda-memory/made-up/no-pool-is-offered", test_no_cuda_pool_is_offered);
    g_test_add_func("/cuda/cuda-memory/made-up/queued-work-is-waited-for",
                    test_queued_work_is_waited_for);
    return harness_run();
}
