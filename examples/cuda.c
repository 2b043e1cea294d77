/* libregrade on CUDA memory: enhances an NV12 frame in place on the caller's stream, and checks the
 * result against the CPU's.
 *
 *     cc cuda.c $(pkg-config --cflags --libs regrade) -I/usr/local/cuda/include -lcuda -o cuda */
#include <cuda.h>
#include <regrade.h>
#include <stdlib.h>

enum { WIDTH = 1280, HEIGHT = 720, LUMA = WIDTH * HEIGHT, SIZE = LUMA * 3 / 2, TOLERANCE = 2 };

static void stop(const char *why)
{
    g_printerr("%s\n", why);
    exit(EXIT_FAILURE);
}

static void check(CUresult result)
{
    const char *why = "CUDA failed";

    if (result != CUDA_SUCCESS) {
        cuGetErrorString(result, &why);
        stop(why);
    }
}

static RegradeFrame frame_at(guint8 *pixels)
{
    return (RegradeFrame){
        .format = REGRADE_FORMAT_NV12,
        .width = WIDTH,
        .height = HEIGHT,
        .data = {pixels, pixels + LUMA},
        .stride = {WIDTH, WIDTH},
        .range = REGRADE_RANGE_LIMITED,
    };
}

static RegradeStream *enhance(const RegradeOptions *options, const RegradeFrame *frame)
{
    GError *error = NULL;
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, &error);
    RegradeStream *stream = model ? regrade_stream_new(model, options, &error) : NULL;
    RegradeReport report;

    if (!stream || !regrade_stream_analyse(stream, frame, 0, &report, &error) ||
        (report.changes_frame && !regrade_stream_render(stream, frame, frame, &error)))
        stop(error->message);
    return stream;
}

static void enhance_on_gpu(const guint8 *in, guint8 *out)
{
    CUdevice device;
    CUcontext context;
    CUstream queue;
    CUdeviceptr pixels;

    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    check(cuStreamCreate(&queue, CU_STREAM_NON_BLOCKING));
    check(cuMemAlloc(&pixels, SIZE));

    RegradeFrame frame = frame_at((guint8 *)pixels);
    frame.memory = REGRADE_MEMORY_CUDA;
    frame.cuda_stream = queue;

    /* The copies and Regrade's kernels take their turns on one stream, so only the end waits. */
    check(cuMemcpyHtoDAsync(pixels, in, SIZE, queue));
    RegradeStream *stream = enhance(&(RegradeOptions){.cuda_context = context}, &frame);
    check(cuMemcpyDtoHAsync(out, pixels, SIZE, queue));
    check(cuStreamSynchronize(queue));

    regrade_stream_free(stream);
    check(cuMemFree(pixels));
    check(cuStreamDestroy(queue));
    check(cuDevicePrimaryCtxRelease(device));
}

int main(void)
{
    static guint8 dim[SIZE], on_cpu[SIZE], on_gpu[SIZE];
    const RegradeFrame host_frame = frame_at(on_cpu);
    int change = 0, difference = 0;

    for (int i = 0; i < SIZE; i++)
        dim[i] = on_cpu[i] =
            (guint8)(i < LUMA ? 20 + (i % WIDTH / 40 ^ i / WIDTH / 24) : 120 + i % 2 * 14);
    regrade_stream_free(enhance(&(RegradeOptions){REGRADE_BACKEND_CPU}, &host_frame));
    enhance_on_gpu(dim, on_gpu);

    for (int i = 0; i < SIZE; i++) {
        change = MAX(change, abs(on_gpu[i] - dim[i]));
        difference = MAX(difference, abs(on_gpu[i] - on_cpu[i]));
    }
    g_print("The GPU moved samples by up to %d levels, and is within %d of the CPU.\n", change,
            difference);
    return change > TOLERANCE && difference <= TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}
