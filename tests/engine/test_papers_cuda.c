/* The papers' networks on CUDA against the CPU. Without a GPU all of this is skipped. */
#include "engine/backend.h"
#include "tests/support/harness.h"
#include "tests/support/networks.h"

enum { HEIGHT = 71, WIDTH = 87 };

static RgExecutor *cuda_executor(const RgGraph *graph, float *weights)
{
    g_autoptr(GError) error = NULL;
    const RgBackend *cuda = rg_backend(REGRADE_BACKEND_CUDA, &error);
    RgExecutor *executor =
        cuda ? cuda->executor_new(graph, weights, false, &(RegradeOptions){0}, &error) : NULL;

    g_assert_no_error(error);
    return executor;
}

static bool has_gpu_or_skip(void)
{
    /* It keeps the context alive, which saves making that anew for each test. */
    static RegradeStream *kept;

    if (!kept)
        kept = cuda_stream_or_skip();
    return kept != NULL;
}

/* The CPU's tensors match the authors' to within 2e-5. */
static void test_every_tensor_in_fp32(const void *architecture)
{
    static float input[HEIGHT * WIDTH][RG_VECTOR];
    if (!has_gpu_or_skip())
        return;
    g_autoptr(RegradeModel) model = scrambled_model(architecture);
    g_autoptr(RgGraph) graph =
        planned_graph(model, HEIGHT, WIDTH, (RgNetworkOptions){.tlsc_window = 40}, false);
    g_autoptr(RgExecutor) gpu = cuda_executor(graph, model->weights);
    g_autoptr(RgExecutor) cpu = rg_cpu_executor_new(graph, model->weights, false, NULL, NULL);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    double worst = 0;

    for (int i = 0; i < HEIGHT * WIDTH * 3; i++)
        input[i / 3][i % 3] = (float)g_rand_double(rng);
    g_assert_true(cpu->run(cpu, input[0], 1, NULL) && gpu->run(gpu, input[0], 1, NULL));
    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        g_autofree float *expected = tensor_values(cpu, &op->out),
                         *found = tensor_values(gpu, &op->out);

        for (gsize j = 0; j < rg_tensor_bytes(&op->out) / sizeof(float); j++) {
            if (!(fabsf(found[j] - expected[j]) < 8e-5f))
                g_error("Operation %u, of kind %d, gives %g for %g", i, op->kind, found[j],
                        expected[j]);
            worst = fmax(worst, fabsf(found[j] - expected[j]));
        }
    }
    g_test_message("the largest difference is %.1e", worst);
}

static void compare_elements(const char *architecture, const char *settings, GstVideoInfo info,
                             bool on_device)
{
    g_autoptr(RegradeModel) model = scrambled_model(architecture);
    g_autofree char *path = model_file(architecture, model);
    g_autofree char *element = g_strdup_printf(
        "%s model=%s %s",
        model->architecture->task == REGRADE_TASK_ENHANCE ? "lpfenhance" : "cairunfilter", path,
        settings);
    g_autofree char *on_cpu = g_strconcat(element, " backend=cpu", NULL);
    g_autofree char *on_gpu =
        on_device ? in_cuda_memory(element) : g_strconcat(element, " backend=cuda", NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), expected = process_once(on_cpu, &info, in),
                         found = process_once(on_gpu, &info, in);
    g_autoptr(Picture) given = picture_from_buffer(in, &info),
                       a = picture_from_buffer(expected, &info),
                       b = picture_from_buffer(found, &info);

    g_test_message("%.1f dB", picture_psnr(a, b));
    g_assert_cmpfloat(picture_psnr(a, given), <, 35);
    g_assert_cmpfloat(picture_psnr(a, b), >, 48);
}

static void test_full_in_fp16(const void *architecture)
{
    if (has_gpu_or_skip())
        compare_elements(architecture, "mode=full",
                         video_info("RGBA", RG_TLSC_WINDOW + 18, 34, NULL), false);
}

static void test_self_ensemble(void)
{
    if (has_gpu_or_skip())
        compare_elements("cair-m", "mode=full self-ensemble=true tlsc=false",
                         video_info("P010_10LE", 38, 34, NULL), false);
}

static void test_cuda_memory(const void *mode)
{
    if (has_gpu_or_skip() && has_cudaupload_or_skip())
        compare_elements("deeplpf", mode, video_info("NV12", 70, 46, NULL), true);
}

int main(int argc, char **argv)
{
    static const char *const networks[] = {"deeplpf", "cair-s", "cair-m"};

    harness_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(networks); i++) {
        g_test_add_data_func(RG_NAME("/papers-cuda/fp32/%s", networks[i]), networks[i],
                             test_every_tensor_in_fp32);
        g_test_add_data_func(RG_NAME("/papers-cuda/fp16/%s", networks[i]), networks[i],
                             test_full_in_fp16);
    }
    g_test_add_func("/papers-cuda/self-ensemble", test_self_ensemble);
    g_test_add_data_func("/papers-cuda/cuda-memory/full", "mode=full", test_cuda_memory);
    g_test_add_data_func("/papers-cuda/cuda-memory/grade", "mode=grade", test_cuda_memory);
    return harness_run();
}
