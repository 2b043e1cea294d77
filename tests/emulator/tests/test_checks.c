/* The emulator can fail: it catches faults that are planted in kernels and in the engine. */
#include "tests/emulator/emulator.h"
#include "tests/support/device.h"

alignas(16) static const unsigned char planted_fatbin[] = {
#embed PLANTED_FATBIN
};

enum { BLOCKS = 2, THREADS = 64 };

static CUresult launch_planted(const char *name, int words[BLOCKS * THREADS])
{
    const size_t size = sizeof(int[BLOCKS * THREADS]);
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    CUdeviceptr memory = 0;
    ON_THE_GPU();

    ASSERT_CUDA(cuModuleLoadData(&module, planted_fatbin));
    ASSERT_CUDA(cuModuleGetFunction(&kernel, module, name));
    ASSERT_CUDA(cuMemAlloc(&memory, size));
    const CUresult result =
        cuLaunchKernel(kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&memory}, NULL);
    ASSERT_CUDA(cuMemcpyDtoHAsync(words, memory, size, NULL));
    ASSERT_CUDA(cuMemFree(memory));
    ASSERT_CUDA(cuModuleUnload(module));
    return result;
}

static void test_barriers_and_shuffles_work(void)
{
    int words[BLOCKS * THREADS];

    ASSERT_CUDA(launch_planted("sound", words));
    for (int i = 0; i < BLOCKS * THREADS; i++)
        g_assert_cmpint(words[i], ==, THREADS - 1 - i % THREADS + 100 * (i % THREADS ^ 1));
}

static void test_driver_rules(void)
{
    int words[BLOCKS * THREADS];
    CUdeviceptr memory = 0;
    CUstream stream = NULL;
    CUgraph graph = NULL;

    g_assert_cmpint(launch_planted("bounded", words), ==, CUDA_ERROR_INVALID_VALUE);
    g_assert_cmpint(cuMemAlloc(&memory, 1), ==, CUDA_ERROR_INVALID_CONTEXT);

    ON_THE_GPU();
    ASSERT_CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    ASSERT_CUDA(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    g_assert_cmpint(cuMemAlloc(&memory, 1), ==, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    g_assert_cmpint(cuStreamEndCapture(stream, &graph), ==, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    ASSERT_CUDA(cuStreamDestroy(stream));
}

static void test_work_waits_for_a_wait(void)
{
    CUdeviceptr memory = 0;
    unsigned word = 0;
    ON_THE_GPU();

    ASSERT_CUDA(cuMemAlloc(&memory, sizeof word));
    ASSERT_CUDA(cuMemsetD32Async(memory, 7, 1, NULL));
    ASSERT_CUDA(cuMemcpyDtoHAsync(&word, memory, sizeof word, NULL));
    g_assert_cmpuint(word, ==, 0);
    ASSERT_CUDA(cuStreamSynchronize(NULL));
    g_assert_cmpuint(word, ==, 7);
    ASSERT_CUDA(cuMemFree(memory));
}

/* Two frames through the engine, each on a stream of its own. The first's output lacks `missing`
 * bytes at its end. */
static void run_engine(size_t missing)
{
    const GstVideoInfo info = video_info("NV12", 64, 36, NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);
    ON_THE_GPU();
    g_autoptr(RegradeStream) stream = stream_like("lpfenhance", REGRADE_BACKEND_CUDA);
    CUstream first = NULL, second = NULL;
    CUdeviceptr memory = 0;
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;
    RegradeReport report;

    settings.denoise = 0; /* whose kernels would meet a fault before the render does */
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    ASSERT_CUDA(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING));
    ASSERT_CUDA(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
    ASSERT_CUDA(cuMemAlloc(&memory, info.size - missing));
    g_auto(DeviceFrame) a = device_frame_new(&info, in, first),
                        b = device_frame_new(&info, in, second);
    const RegradeFrame out = frame_at(&info, (void *)memory);

    g_assert_true(regrade_stream_analyse(stream, &a.frame, 0, &report, NULL));
    g_assert_true(regrade_stream_render(stream, &a.frame, &out, NULL));
    grade_frame(stream, &b.frame, 1);
    ASSERT_CUDA(cuMemFree(memory));
    ASSERT_CUDA(cuStreamDestroy(first));
    ASSERT_CUDA(cuStreamDestroy(second));
}

static void test_the_engine_is_sound(void)
{
    run_engine(0);
    g_assert_cmpint(emulator_counts.live, ==, 0);
}

typedef struct Fault Fault;
struct Fault {
    const char *name;
    void (*plant)(const Fault *self);
    const char *message;
    const char *kernel;
    int barrier;
};

static void remove_barrier(const Fault *self)
{
    emulator_setup.kernel_without_barrier = self->kernel;
    emulator_setup.skipped_barrier = self->barrier;
    run_engine(0);
}

static void remove_stream_wait(G_GNUC_UNUSED const Fault *self)
{
    emulator_setup.ignores_stream_waits = true;
    run_engine(0);
}

static void remove_graph_edges(G_GNUC_UNUSED const Fault *self)
{
    emulator_setup.ignores_graph_edges = true;
    run_engine(0);
}

static void shorten_buffer(G_GNUC_UNUSED const Fault *self)
{
    run_engine(1);
}

static void read_from_host(G_GNUC_UNUSED const Fault *self)
{
    CUdeviceptr memory = 0;
    ON_THE_GPU();

    ASSERT_CUDA(cuMemAlloc(&memory, sizeof(int)));
    ASSERT_CUDA(cuMemsetD32Async(memory, 7, 1, NULL));
    ASSERT_CUDA(cuStreamSynchronize(NULL));
    g_printerr("about to read\n");
    g_printerr("%d\n", *(int *)memory);
}

static void run_planted_kernel(const Fault *self)
{
    int words[BLOCKS * THREADS];
    launch_planted(self->name, words);
}

#define NO_BARRIER "*in a race with another thread: a barrier is missing*"
#define UNWRITTEN "*memory that nothing has written*"

static const Fault faults[] = {
    {"barrier-in-render", remove_barrier, "*render_NV12 reads shared" UNWRITTEN, "render_NV12", 0},
    {"barrier-in-sum", remove_barrier, "*observe" NO_BARRIER, "observe", 4},
    {"barrier-in-network", remove_barrier, "*chain *", "chain", 1},
    {"wait-between-streams", remove_stream_wait, "*render_NV12 reads*a wait is missing*"},
    {"edge-in-graph", remove_graph_edges, "*update reads device" UNWRITTEN},
    {"write-past-buffer", shorten_buffer, "*render_NV12 writes device memory outside*"},
    {"read-by-host", read_from_host, "*about to read*"},
    {"blocks_race", run_planted_kernel, "*in a race with another block*"},
    {"reads_unwritten", run_planted_kernel, UNWRITTEN},
    {"overruns_shared", run_planted_kernel, "*index 63 out of bounds*"},
    {"misaligned", run_planted_kernel, "*misaligned address*"},
    {"divergent_barrier", run_planted_kernel, "*barrier that only part of a block*"},
    {"shuffles_with_the_departed", run_planted_kernel, "*a lane that is not there*"},
};

static void test_is_caught(const void *data)
{
    const Fault *fault = data;

    if (g_test_subprocess()) {
        fault->plant(fault);
        _Exit(EXIT_SUCCESS);
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_failed();
    g_test_trap_assert_stderr(fault->message);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/checks/barriers-and-shuffles-work", test_barriers_and_shuffles_work);
    g_test_add_func("/checks/driver-rules", test_driver_rules);
    g_test_add_func("/checks/work-waits-for-a-wait", test_work_waits_for_a_wait);
    g_test_add_func("/checks/the-engine-is-sound", test_the_engine_is_sound);
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *path = g_strconcat("/checks/caught/", faults[i].name, NULL);
        g_test_add_data_func(path, &faults[i], test_is_caught);
    }
    return harness_run();
}
