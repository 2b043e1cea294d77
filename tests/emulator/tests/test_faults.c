/* What happens when memory runs out or the device is lost, at any call. */
#include "tests/emulator/emulator.h"
#include "tests/support/device.h"
#include "tests/support/networks.h"

static const char *cause_of(EmulatorFault fault)
{
    return fault == EMULATOR_OUT_OF_MEMORY ? "out of memory" : "launch failure";
}

/* Two frames in system memory, on a stream that has come to the GPU by backend=auto. Returns
 * whether the fault struck. */
static bool carries_on(EmulatorFault fault, int call, const GstVideoInfo *info, GstBuffer *in,
                       GstBuffer *const expected[2])
{
    g_autoptr(RegradeStream) stream = stream_like("lpfenhance", REGRADE_BACKEND_AUTO);
    g_autoptr(GstBuffer) source = gst_buffer_copy_deep(in);
    g_autofree void *pixels = g_malloc(info->size), *graded = g_malloc(info->size);
    const RegradeFrame from = frame_at(info, pixels), to = frame_at(info, graded);
    RegradeReport report;

    gst_buffer_extract(in, 0, pixels, info->size);
    emulator_inject(fault, NULL, call);
    regrade_stream_backend_for(stream, &(RegradeFrame){.memory = REGRADE_MEMORY_CUDA});
    const bool started = !emulator_injected_at();
    for (int i = 0; i < 2; i++) {
        g_assert_true(regrade_stream_analyse(stream, &from, i * GST_SECOND / 30, &report, NULL));
        g_assert_true(regrade_stream_render(stream, &from, &to, NULL));
        gst_buffer_fill(source, 0, graded, info->size);
        /* The denoiser's history may have gone with the GPU. */
        g_assert_true(buffer_distance(source, expected[i], info) <= 1 ||
                      buffer_distance(source, expected[0], info) <= 1);
    }
    const bool struck = emulator_injected_at() != NULL;
    g_autoptr(GError) warning = regrade_stream_take_warning(stream);

    if (struck && started)
        g_assert_nonnull(strstr(warning->message, cause_of(fault)));
    else
        g_assert_no_error(warning);
    emulator_inject(EMULATOR_NO_FAULT, NULL, 0);
    return struck;
}

static void test_auto_carries_on(const void *fault)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstHarness) cpu = harness_new("lpfenhance backend=cpu", &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), first = process(cpu, in, 0),
                         second = process(cpu, in, 1);
    GstBuffer *const expected[2] = {first, second};
    int call = 0;

    for (; carries_on(GPOINTER_TO_INT(fault), call, &info, in, expected); call++)
        g_assert_cmpint(emulator_counts.live, ==, 0);
    g_assert_cmpint(call, >, 50);
}

static void test_held_grade_outlives_the_device(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstBuffer) first = eventful_buffer(&info, 0), later = eventful_buffer(&info, 2);
    g_autoptr(RegradeStream) cpu = stream_like("lpfenhance", REGRADE_BACKEND_CPU),
                             gpu = stream_like("lpfenhance", REGRADE_BACKEND_AUTO);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    regrade_stream_backend_for(gpu, &(RegradeFrame){.memory = REGRADE_MEMORY_CUDA});
    gst_buffer_unref(grade_buffer(cpu, &info, first, 0));
    gst_buffer_unref(grade_buffer(gpu, &info, first, 0));
    settings.hold = TRUE;
    g_assert_true(regrade_stream_configure(cpu, &settings, NULL) &&
                  regrade_stream_configure(gpu, &settings, NULL));
    emulator_inject(EMULATOR_DEVICE_LOST, NULL, 0);
    g_autoptr(GstBuffer) expected = grade_buffer(cpu, &info, later, 1),
                         held = grade_buffer(gpu, &info, later, 1);
    g_assert_nonnull(emulator_injected_at());
    g_assert_cmpint(buffer_distance(expected, held, &info), <=, 1);

    settings.hold = FALSE;
    g_assert_true(regrade_stream_configure(gpu, &settings, NULL));
    g_autoptr(GstBuffer) afresh = process_once("lpfenhance", &info, later),
                         released = grade_buffer(gpu, &info, later, 2);
    g_assert_cmpint(buffer_distance(afresh, released, &info), ==, 0);
    g_assert_cmpint(buffer_distance(held, released, &info), >, 10);
}

static void test_grade_held_on_a_flat_frame_keeps_its_vignette(void)
{
    const GstVideoInfo info = video_info("RGBA", 64, 36, NULL);
    g_autoptr(GstBuffer) black = gst_buffer_new_wrapped(g_malloc0(info.size), info.size),
                         in = dim_buffer(&info, 1),
                         expected = process_once("cairunfilter look=sutro", &info, in);
    g_autoptr(RegradeStream) stream = stream_like("cairunfilter", REGRADE_BACKEND_AUTO);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    settings.look = "sutro";
    settings.hold = TRUE;
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    regrade_stream_backend_for(stream, &(RegradeFrame){.memory = REGRADE_MEMORY_CUDA});
    gst_buffer_unref(grade_buffer(stream, &info, black, 0));
    emulator_inject(EMULATOR_DEVICE_LOST, NULL, 0);
    g_autoptr(GstBuffer) found = grade_buffer(stream, &info, in, 1);
    g_assert_nonnull(emulator_injected_at());
    g_assert_cmpint(buffer_distance(expected, found, &info), <=, 1);
}

/* A paper's network makes a thousand calls, so the first of each kind stands for the rest. */
static void test_element_warns_once(const void *fault)
{
    static const char *const calls[] = {"cuInit",
                                        "cuModuleLoadData",
                                        "cuMemAlloc_v2",
                                        "cudnnCreate",
                                        "cudnnCreateFilterDescriptor",
                                        "cudnnGetConvolutionForwardAlgorithm_v7",
                                        "cuLaunchKernel",
                                        "cudnnConvolutionForward",
                                        "cuMemcpy2DAsync_v2",
                                        "cuStreamSynchronize"};
    const GstVideoInfo info = video_info("NV12", 34, 32, NULL);
    g_autoptr(RegradeModel) model = scrambled_model("deeplpf");
    g_autofree char *path = model_file("deeplpf", model);
    g_autofree char *element = g_strconcat("lpfenhance mode=full model=", path, NULL);
    g_autofree char *on_cpu = g_strconcat(element, " backend=cpu", NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), expected = process_once(on_cpu, &info, in);

    for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_assert_cmpint(emulator_counts.live, ==, 0);
        emulator_inject(GPOINTER_TO_INT(fault), calls[i], 0);
        g_autoptr(GstHarness) harness = harness_new(element, &info);

        for (int frame = 0; frame < 2; frame++) {
            g_autoptr(GstBuffer) out = process(harness, in, frame);
            g_assert_cmpint(buffer_distance(out, expected, &info), ==, 0);
        }
        g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
        g_assert_true(strstr(warning, cause_of(GPOINTER_TO_INT(fault))) && strstr(warning, "CPU"));
        g_assert_null(harness_pop_text(harness, GST_MESSAGE_WARNING));
    }
}

static int count_errors(GstElement *pipeline, const char *cause)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    int count = 0;

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (GstMessage *message =
             gst_bus_timed_pop_filtered(bus, 120 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
         message;) {
        g_autoptr(GError) error = NULL;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR &&
            g_str_equal(GST_MESSAGE_SRC_NAME(message), "filter")) {
            gst_message_parse_error(message, &error, NULL);
            g_assert_nonnull(strstr(error->message, cause));
            count++;
        }
        gst_message_unref(message);
        gst_element_set_state(pipeline, GST_STATE_READY);
        message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    }
    g_assert_cmpint(GST_STATE(pipeline), ==, GST_STATE_READY); /* or it hung */
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return count;
}

#define SOURCE "videotestsrc num-buffers=3 ! video/x-raw,format=NV12,width=64,height=36 ! "
#define FILTER "cairunfilter name=filter look=sutro"

static void test_one_error_and_a_restart(const void *description)
{
    static const struct {
        const char *call;
        int after;
    } places[] = {{"cuGraphLaunch"}, {"cuLaunchKernel"}, {"cuLaunchKernel", 3}};

    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        const EmulatorFault fault = i ? EMULATOR_DEVICE_LOST : EMULATOR_OUT_OF_MEMORY;
        g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(description, NULL));

        emulator_inject(fault, places[i].call, places[i].after);
        g_assert_cmpint(count_errors(pipeline, cause_of(fault)), ==, 1);
        /* A pipeline keeps GStreamer's own context for good, even a dead one. */
        if (fault == EMULATOR_OUT_OF_MEMORY || !strstr(description, "cudaupload"))
            g_assert_cmpint(count_errors(pipeline, ""), ==, 0);
    }
}

int main(int argc, char **argv)
{
    const void *memory = GINT_TO_POINTER(EMULATOR_OUT_OF_MEMORY);
    const void *lost = GINT_TO_POINTER(EMULATOR_DEVICE_LOST);

    harness_init(&argc, &argv);
    g_test_add_data_func("/faults/auto-carries-on/out-of-memory", memory, test_auto_carries_on);
    g_test_add_data_func("/faults/auto-carries-on/device-lost", lost, test_auto_carries_on);
    g_test_add_func("/faults/held-grade-outlives-the-device", test_held_grade_outlives_the_device);
    g_test_add_func("/faults/grade-held-on-a-flat-frame-keeps-its-vignette",
                    test_grade_held_on_a_flat_frame_keeps_its_vignette);
    if (HAVE_CUDNN) {
        g_test_add_data_func("/faults/one-warning/out-of-memory", memory, test_element_warns_once);
        g_test_add_data_func("/faults/one-warning/device-lost", lost, test_element_warns_once);
    }
    g_test_add_data_func("/faults/one-error-and-a-restart/system-memory",
                         SOURCE FILTER " backend=cuda ! fakesink", test_one_error_and_a_restart);
    g_test_add_data_func("/faults/one-error-and-a-restart/cuda-memory",
                         SOURCE "cudaupload ! video/x-raw(memory:CUDAMemory) ! " FILTER
                                " ! fakesink",
                         test_one_error_and_a_restart);
    return harness_run();
}
