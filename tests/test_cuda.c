/* CUDA against the reference and against the CPU. Without a GPU all of this is skipped. */
#include "support/harness.h"
#include "support/reference.h"

#include "engine/regrade.h"

/* Holding a stream also keeps the context alive, which saves making it anew for each pipeline. */
#define NEEDS_GPU()                                                                                \
    g_autoptr(RegradeStream) gpu = cuda_stream_or_skip();                                          \
    if (!gpu)                                                                                      \
    return

static gboolean has_element(const char *name)
{
    g_autoptr(GstElementFactory) factory = gst_element_factory_find(name);

    if (!factory)
        g_test_skip_printf("there is no %s", name);
    return factory != NULL;
}

static void test_render_is_within_one_level(void)
{
    static const int sizes[][2] = {{1, 1}, {2, 2}, {3, 5}, {33, 33}, {70, 19}, {1031, 6}};
    static const double matrices[][2] = {{0.2126, 0.0722}, {0.299, 0.114}, {0.2627, 0.0593}};
    Dice dice = {{4, 5, 6}};
    NEEDS_GPU();

    for (int i = 0; i < RG_LAYOUT_COUNT * 6; i++) {
        RgFrame in = random_frame(&dice, (RgLayoutName)(i / 6), sizes[i % 6][0], sizes[i % 6][1],
                                  i % 2, matrices[i % 3][0], matrices[i % 3][1]);
        RgFrame out = frame_copy(&in);
        const RegradeFrame frame = public_frame(&out, (RegradeMatrix)(i % 3), i % 2);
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
        g_assert_cmpfloat(render_error(&in, &out, &placed, 1),
                          <, rg_layouts[in.layout].depth> 12 ? 16 : 1);
        frame_free(&in);
        frame_free(&out);
    }
}

/* A scene, a cut to one between bars, and a fade, so that the state on the device is tried too. */
static void compare_with_cpu(const char *element, GstHarness *on_gpu, const GstVideoInfo *info,
                             int frames)
{
    g_autofree char *description = g_strconcat(element, " backend=cpu", NULL);
    g_autoptr(GstHarness) on_cpu = harness_new(description, info);
    g_autoptr(Picture) first = scene_new(info->width, info->height, 1, 0.3);
    g_autoptr(Picture) unboxed = scene_new(info->width, info->height, 2, 0.5),
                       second = picture_boxed(unboxed, (Box){0, 0.125, 1, 0.875});
    const int one_level = GST_VIDEO_INFO_COMP_DEPTH(info, 0) > 10 ? 16 : 1;
    int moved = 0;

    harness_set_info(on_gpu, info);
    gst_harness_push_event(on_gpu, gst_event_new_stream_start("again"));
    for (int i = 0; i < frames; i++) {
        g_autoptr(Picture) picture =
            picture_scaled(i < 2 ? first : second, i < 10 ? 1 : MAX(2 - i / 10.0, 0.5));
        g_autoptr(GstBuffer) in = buffer_from_picture(picture, info);
        g_autoptr(GstBuffer) expected = process(on_cpu, in, i), found = process(on_gpu, in, i);
        g_assert_cmpint(buffer_distance(expected, found, info), <=, one_level);
        moved = MAX(moved, buffer_distance(in, found, info));
    }
    g_assert_cmpint(moved, >, 10);
    g_assert_null(harness_pop_text(on_gpu, GST_MESSAGE_WARNING));
}

static gboolean takes_format(GstHarness *harness, const GstVideoInfo *info)
{
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info),
                       taken = gst_pad_peer_query_caps(harness->srcpad, caps);
    return !gst_caps_is_empty(taken);
}

static void compare_formats(const char *element, const char *description)
{
    static const char *const colours[] = {"colorimetry=bt601",   "colorimetry=bt709",
                                          "colorimetry=bt2020",  "colorimetry=1:4:0:0",
                                          "colorimetry=1:3:0:0", "colorimetry=1:6:0:0"};
    g_autoptr(GstHarness) harness = harness_new(description, NULL);
    int compared = 0;

    for (const char *const *format = all_formats; *format; format++) {
        const GstVideoInfo plain = video_info(*format, 130, 74, NULL);
        for (gsize i = 0; i < (GST_VIDEO_INFO_IS_YUV(&plain) ? G_N_ELEMENTS(colours) : 1); i++) {
            const GstVideoInfo info =
                GST_VIDEO_INFO_IS_YUV(&plain) ? video_info(*format, 130, 74, colours[i]) : plain;
            if (takes_format(harness, &info)) {
                compare_with_cpu(element, harness, &info, compared ? 3 : 40);
                compared++;
            }
        }
    }
    g_assert_cmpint(compared, >=, 12);
}

static void test_system_memory(const void *element)
{
    g_autofree char *description = g_strconcat(element, " backend=cuda", NULL);
    NEEDS_GPU();

    compare_formats(element, description);
}

#define CUDA_CAPS "capsfilter caps=video/x-raw(memory:CUDAMemory)"

static void test_cuda_memory(const void *element)
{
    g_autofree char *description = g_strdup_printf("cudaupload ! " CUDA_CAPS " ! %s ! " CUDA_CAPS
                                                   " ! cudadownload ! capsfilter caps=video/x-raw",
                                                   (const char *)element);
    NEEDS_GPU();

    if (has_element("cudaupload"))
        compare_formats(element, description);
}

static GstPadProbeReturn keep_a_reference(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                          void *kept)
{
    gst_buffer_replace(kept, GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
}

static void test_shared_cuda_memory(void)
{
    const GstVideoInfo info = video_info("NV12", 320, 180, NULL);
    NEEDS_GPU();

    if (!has_element("cudaupload"))
        return;
    g_autoptr(GstHarness) harness =
        harness_new("cudaupload ! " CUDA_CAPS
                    " ! lpfenhance name=filter ! cudadownload ! capsfilter caps=video/x-raw",
                    NULL);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(harness_filter(harness), "sink");
    g_autoptr(GstBuffer) kept = NULL, in = dim_buffer(&info, 1);

    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, keep_a_reference, &kept, NULL);
    compare_with_cpu("lpfenhance", harness, &info, 3);
    gst_buffer_unref(process(harness, in, 3));
    g_assert_cmpint(buffer_distance(kept, in, &info), ==, 0);
}

static void test_bands_and_fields(void)
{
    const GstVideoInfo info = video_info("I420", 1921, 1083, "interlace-mode=interleaved");
    NEEDS_GPU();

    g_autoptr(GstHarness) harness = harness_new("lpfenhance backend=cuda", NULL);
    compare_with_cpu("lpfenhance", harness, &info, 1);
}

/* Without a named look its network and its evidence decide, on the device. */
static void test_detection(void)
{
    const GstVideoInfo info = video_info("RGBA", 160, 90, NULL);
    NEEDS_GPU();

    g_autoptr(GstHarness) harness =
        harness_new("cairunfilter name=filter backend=cuda look-hint=sutro", NULL);
    compare_with_cpu("cairunfilter look-hint=sutro", harness, &info, 40);
}

static void test_cudnn_agrees(void)
{
    g_setenv("REGRADE_CUDA_NETWORK", "cudnn", TRUE);
    test_detection();
    test_bands_and_fields();
    g_unsetenv("REGRADE_CUDA_NETWORK");
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/cuda/render-is-within-one-level", test_render_is_within_one_level);
    add_for_both("/cuda/system-memory-matches-the-cpu", test_system_memory);
    g_test_add_func("/cuda/bands-and-fields-match-the-cpu", test_bands_and_fields);
    g_test_add_func("/cuda/detection-matches-the-cpu", test_detection);
    g_test_add_func("/cuda/cudnn-matches-the-cpu", test_cudnn_agrees);
    add_for_both("/cuda/cuda-memory-matches-the-cpu", test_cuda_memory);
    g_test_add_func("/cuda/shared-cuda-memory-is-not-written", test_shared_cuda_memory);
    return harness_run();
}
