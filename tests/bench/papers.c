/* Milliseconds per NV12 frame for the papers' networks, on made-up weights: processor time on one
 * thread of the CPU, or wall time on a GPU with the frame in its memory.
 *
 *   bench-papers-cpu [ARCHITECTURE...]
 *   bench-papers-gpu [ARCHITECTURE...] */
#include "tests/support/networks.h"

#include <time.h>

#ifdef ON_GPU
#include <cuda.h>
static const bool on_gpu = true;
#else
static const bool on_gpu = false;
#endif

static double now_ms(void)
{
    struct timespec time;

    clock_gettime(on_gpu ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double frame_ms(RegradeStream *stream, RegradeMode mode, gboolean tlsc, int width,
                       int height)
{
    const gsize luma = (gsize)width * (gsize)height, size = luma * 3 / 2;
    const int frames = on_gpu ? 10 : mode == REGRADE_MODE_FULL ? 1 : 5;
    RegradeSettings settings = {
        .strength = 1, .threads = 1, .max_gain = 16, .mode = mode, .tlsc = tlsc};
    g_autofree guint8 *pixels = g_malloc(2 * size);
    guint8 *in = pixels;
    g_autoptr(GError) error = NULL;
    RegradeReport report;
    double start = now_ms();

    for (gsize i = 0; i < size; i++)
        pixels[i] = (guint8)(64 + i % (gsize)width * 100 / (gsize)width + i * 37 % 29);
#ifdef ON_GPU
    CUdeviceptr address = 0;
    g_assert_true(!cuMemAlloc(&address, 2 * size) && !cuMemcpyHtoD(address, pixels, size));
    in = (guint8 *)address;
#endif
    const RegradeFrame from = {REGRADE_FORMAT_NV12,
                               width,
                               height,
                               {in, in + luma},
                               {width, width},
                               .memory = on_gpu ? REGRADE_MEMORY_CUDA : REGRADE_MEMORY_HOST};
    const RegradeFrame to = {.data = {in + size, in + size + luma}, .stride = {width, width}};

    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    for (int i = frames > 1 ? -1 : 0; i < frames; i++) {
        start = i ? start : now_ms();
        if (!regrade_stream_analyse(stream, &from, REGRADE_TIME_NONE, &report, &error) ||
            !regrade_stream_render(stream, &from, &to, &error))
            g_error("%s", error->message);
    }
    const double spent = now_ms() - start;
#ifdef ON_GPU
    cuMemFree(address);
#endif
    return spent / frames;
}

static void print_row(const char *architecture)
{
    g_autoptr(RegradeModel) model = scrambled_model(architecture);
    g_autoptr(GError) error = NULL;
    g_autoptr(RegradeStream) stream = regrade_stream_new(
        model, &(RegradeOptions){on_gpu ? REGRADE_BACKEND_CUDA : REGRADE_BACKEND_CPU}, &error);

    g_assert_no_error(error);
    g_print("| `%s` | %.1f ", architecture, frame_ms(stream, REGRADE_MODE_FULL, TRUE, 1920, 1080));
    if (on_gpu)
        g_print("| %.1f | %.1f ", frame_ms(stream, REGRADE_MODE_FULL, FALSE, 1920, 1080),
                frame_ms(stream, REGRADE_MODE_FULL, TRUE, 3840, 2160));
    g_print("| %.1f |\n", frame_ms(stream, REGRADE_MODE_GRADE, TRUE, 1920, 1080));
}

int main(int argc, char **argv)
{
    const char *const all[] = {"deeplpf", "cair-s", "cair-m", NULL};

#ifdef ON_GPU
    CUcontext context = NULL;
    g_assert_true(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) &&
                  !cuCtxSetCurrent(context));
#endif
    g_print("| Network | Full, 1080p %s| Grade, a frame with a prediction |\n|---|---|---|%s\n",
            on_gpu ? "| Without TLSC | Full, 4K " : "", on_gpu ? "---|---|" : "");
    for (const char *const *name = argc > 1 ? (const char *const *)argv + 1 : all; *name; name++)
        print_row(*name);
    return 0;
}
