/* What a frame costs in launches, copies, waits and allocations. docs/gpu.md has the same table. */
#include "tests/emulator/emulator.h"
#include "tests/support/device.h"

typedef struct {
    int launches, kernels, copies, waits;
} Cost;

/* The counts since the last call. */
static EmulatorCounts take_counts(void)
{
    const EmulatorCounts counts = emulator_counts;

    emulator_counts = (EmulatorCounts){.live = counts.live};
    return counts;
}

static void assert_cost(Cost expected)
{
    const EmulatorCounts found = take_counts();

    g_assert_cmpint(found.launches, ==, expected.launches);
    g_assert_cmpint(found.kernels, ==, expected.kernels);
    g_assert_cmpint(found.copies, ==, expected.copies);
    g_assert_cmpint(found.waits, ==, expected.waits);
    g_assert_cmpint(found.allocations, ==, 0);
}

/* With the blocks and the splitting of layers that an H100 gets, so the picture is checked too. */
static void test_cuda_memory(const void *element)
{
    const bool enhances = g_str_has_prefix(element, "lpf");
    const int prediction = enhances ? 23 : 16; /* kernels in its graph */
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstBuffer) in = eventful_buffer(&info, 0), after_cut = eventful_buffer(&info, 2);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;
    ON_THE_GPU();
    g_autoptr(RegradeStream) gpu = stream_like(element, REGRADE_BACKEND_CUDA),
                             cpu = stream_like(element, REGRADE_BACKEND_CPU);
    CUstream queue = NULL;

    settings.look_hint = enhances ? NULL : "sutro";
    settings.interval = 100;
    settings.view = REGRADE_VIEW_HEATMAP; /* so that every frame is rendered */
    g_assert_true(regrade_stream_configure(gpu, &settings, NULL) &&
                  regrade_stream_configure(cpu, &settings, NULL));
    ASSERT_CUDA(cuStreamCreate(&queue, CU_STREAM_NON_BLOCKING));
    g_auto(DeviceFrame) first = device_frame_new(&info, in, queue),
                        second = device_frame_new(&info, in, queue),
                        cut = device_frame_new(&info, after_cut, queue),
                        no_stream = device_frame_new(&info, after_cut, NULL);
    g_assert_cmpint(take_counts().captures, ==, 0);

    g_assert_true(grade_frame(gpu, &first.frame, 0).predicted);
    assert_cost((Cost){5, 4 + prediction, 0, 1});
    g_assert_false(grade_frame(gpu, &second.frame, 1).predicted);
    assert_cost((Cost){3, 3, 0, 1});
    g_assert_cmpfloat(grade_frame(gpu, &cut.frame, 2).cut, >, 0);
    assert_cost((Cost){5, 4 + prediction, 0, 2});
    g_assert_false(grade_frame(gpu, &no_stream.frame, 3).predicted);
    assert_cost((Cost){3, 3, 0, 2});

    g_autoptr(GstBuffer) expected = grade_buffer(cpu, &info, in, 0),
                         found = device_frame_read(&first);
    g_assert_cmpint(buffer_distance(expected, found, &info), <=, 1);
    ASSERT_CUDA(cuStreamDestroy(queue));
}

static void test_pinned_pool(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance backend=cuda", &info);
    g_autoptr(GstBuffer) dim = dim_buffer(&info, 1), pinned = pooled_copy(harness, &info, dim);

    gst_buffer_unref(gst_harness_push_and_pull(harness, gst_buffer_ref(pinned)));
    g_assert_cmpint(emulator_counts.pageable_copies, >, 0); /* the weights */
    take_counts();
    gst_buffer_unref(gst_harness_push_and_pull(harness, gst_buffer_ref(pinned)));
    g_assert_cmpint(emulator_counts.pageable_copies, ==, 0);
    /* The thumbnail, and two planes each way in the one band. Denoising takes 11 launches.
     */
    assert_cost((Cost){13, 13, 5, 2});
}

static void test_unchanged_frame_is_not_sent(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance backend=cuda strength=0", &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);

    gst_buffer_unref(process(harness, in, 0));
    take_counts();
    gst_buffer_unref(process(harness, in, 1));
    assert_cost((Cost){1, 1, 1, 1});
}

int main(int argc, char **argv)
{
    emulator_setup.multiprocessors = 132;
    harness_init(&argc, &argv);
    add_for_both("/counts/cuda-memory", test_cuda_memory);
    g_test_add_func("/counts/pinned-pool", test_pinned_pool);
    g_test_add_func("/counts/unchanged-frame-is-not-sent", test_unchanged_frame_is_not_sent);
    return harness_run();
}
