/* Which cards, drivers and installations get the GPU, and that the others still work. */
#include "tests/emulator/emulator.h"
#include "tests/support/device.h"
#include "tests/support/networks.h"

#include <unistd.h>

enum { PASCAL = 61, TURING = 75, OLD_DRIVER = CUDA_VERSION - 1000 };

static void restore(void *setup)
{
    emulator_setup = *(EmulatorSetup *)setup;
    g_free(setup);
}

/* Until the test ends. */
static void use_gpu(int capability, int driver_version)
{
    g_test_queue_destroy(restore, g_memdup2(&emulator_setup, sizeof emulator_setup));
    emulator_setup.capability[0] = capability;
    emulator_setup.driver_version = driver_version;
}

/* Runs first, as nothing undoes cuInit(). */
static void test_system_memory_starts_no_gpu(void)
{
    const GstVideoInfo info = video_info("NV12", 7680, 4320, NULL);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance", &info);
    g_autoptr(GstBuffer) in = gst_buffer_new_wrapped(g_malloc0(info.size), info.size);
    int count = 0;

    gst_buffer_unref(process(harness, in, 0));
    g_assert_cmpint(cuDeviceGetCount(&count), ==, CUDA_ERROR_NOT_INITIALIZED);
}

static void test_auto_takes_the_gpu_for_full_mode(void)
{
    g_autoptr(RegradeModel) model = blank_model("deeplpf");
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, NULL, NULL);
    const RegradeFrame frame = {.width = 3840, .height = 2160};
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    g_assert_cmpint(regrade_stream_backend_for(stream, &frame), ==, REGRADE_BACKEND_CPU);
    settings.mode = REGRADE_MODE_FULL;
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    g_assert_cmpint(regrade_stream_backend_for(stream, &frame), ==, REGRADE_BACKEND_CUDA);
}

/* The emulator loads a fatbin only if that really has code for the card and the driver. */
static bool starts(const char *refusal)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(RegradeStream) stream =
        regrade_stream_new(model, &(RegradeOptions){REGRADE_BACKEND_CUDA}, &error);

    g_assert_cmpint(regrade_cuda_can_run(model, -1), ==, stream != NULL);
    if (!stream) {
        g_assert_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU);
        g_assert_nonnull(strstr(error->message, refusal));
    }
    return stream != NULL;
}

static void test_every_card_from_turing_on(void)
{
    static const int cards[] = {52, PASCAL, 70,  72,  TURING, 80,  86,  87,
                                89, 90,     100, 103, 110,    120, 121, 130};

    for (gsize i = 0; i < G_N_ELEMENTS(cards); i++) {
        use_gpu(cards[i], CUDA_VERSION);
        emulator_setup.integrated = cards[i] == 72 || cards[i] == 87 || cards[i] == 110;
        g_assert_cmpint(starts("compute capability"), ==, cards[i] >= OLDEST_GPU);
    }
}

static void test_drivers(void)
{
    const int first_of_its_major = CUDA_VERSION / 1000 * 1000;

    use_gpu(OLDEST_GPU, OLD_DRIVER);
    g_assert_false(starts("driver"));
    use_gpu(OLDEST_GPU, first_of_its_major);
    g_assert_true(starts(""));
    use_gpu(130, first_of_its_major); /* for which there is only PTX */
    g_assert_cmpint(starts("driver"), ==, CUDA_VERSION == first_of_its_major);
}

/* Like a hardware decoder, cudadownload gives CUDA memory if that is taken, and else system memory.
 */
static bool negotiates_cuda_memory(int device, const char *element)
{
    g_autofree char *description = g_strdup_printf(
        "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=64,height=36 ! "
        "cudaupload cuda-device-id=%d ! video/x-raw(memory:CUDAMemory) ! cudadownload ! "
        "%s name=filter ! fakesink",
        device, element);
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(description, NULL));
    g_autoptr(GstElement) filter = gst_bin_get_by_name(GST_BIN(pipeline), "filter");

    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    g_assert_cmpint(gst_element_get_state(pipeline, NULL, NULL, 120 * GST_SECOND), ==,
                    GST_STATE_CHANGE_SUCCESS);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(filter->sinkpads->data);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CUDAMemory");
}

static void test_older_gpus_negotiate_system_memory(void)
{
    g_assert_true(negotiates_cuda_memory(0, "lpfenhance"));
    use_gpu(PASCAL, CUDA_VERSION);
    g_assert_false(negotiates_cuda_memory(0, "lpfenhance"));
    use_gpu(OLDEST_GPU, OLD_DRIVER);
    g_assert_false(negotiates_cuda_memory(0, "cairunfilter"));
}

static void test_an_old_card_beside_a_new_one(void)
{
    use_gpu(PASCAL, CUDA_VERSION);
    emulator_setup.capability[1] = OLDEST_GPU;
    g_assert_false(negotiates_cuda_memory(0, "lpfenhance"));
    g_assert_true(negotiates_cuda_memory(1, "lpfenhance"));
}

static void test_without_cudnn(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autofree char *modules = g_strdup(g_getenv("REGRADE_MODULE_PATH"));
    g_autofree char *real = g_build_filename(modules, "libregrade-cuda.so", NULL);
    g_autofree char *linked = temporary_path("modules/libregrade-cuda.so");
    g_autofree char *folder = g_path_get_dirname(linked);
    g_autoptr(RegradeModel) model = blank_model("deeplpf");
    g_autofree char *path = model_file("deeplpf", model);
    g_autofree char *papers = g_strconcat("lpfenhance mode=full model=", path, NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);

    /* A module that cannot be loaded, as when the library that it needs is missing. */
    g_free(temporary_file("modules/libregrade-cudnn.so", "", -1));
    g_assert_no_errno(symlink(real, linked));
    g_setenv("REGRADE_MODULE_PATH", folder, TRUE);

    g_assert_true(negotiates_cuda_memory(0, "lpfenhance"));
    g_assert_false(negotiates_cuda_memory(0, papers));
    g_autoptr(GstHarness) harness = harness_new(papers, &info);
    gst_buffer_unref(process(harness, in, 0));
    g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
    g_assert_true(strstr(warning, "cuDNN 9") && strstr(warning, "CPU"));
    g_setenv("REGRADE_MODULE_PATH", modules, TRUE);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/reach/system-memory-starts-no-gpu", test_system_memory_starts_no_gpu);
    g_test_add_func("/reach/auto-takes-the-gpu-for-full-mode",
                    test_auto_takes_the_gpu_for_full_mode);
    g_test_add_func("/reach/every-card-from-turing-on", test_every_card_from_turing_on);
    g_test_add_func("/reach/drivers", test_drivers);
    g_test_add_func("/reach/older-gpus-negotiate-system-memory",
                    test_older_gpus_negotiate_system_memory);
    g_test_add_func("/reach/an-old-card-beside-a-new-one", test_an_old_card_beside_a_new_one);
    g_test_add_func("/reach/without-cudnn", test_without_cudnn);
    return harness_run();
}
