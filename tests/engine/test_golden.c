/* The papers' networks against tensors from their authors' code, on made-up weights. Those are not
 * part of the repository, so a few outputs of a build that matched them are recorded here too. */
#include "kernels/layers/basic.h"
#include "tests/support/networks.h"

#define TOLERANCE 1e-4

typedef struct {
    const char *golden, *label;
    int channels, first_channel;
} Intermediate;

typedef struct {
    const char *name, *architecture;
    int height, width, tlsc_window;
    bool has_x8;
    Intermediate intermediates[10];
} Case;

/* clang-format off */
static const Case cases[] = {
    {"deeplpf", "deeplpf", 75, 93, 0, false, {
        {"bottleneck", "bottleneck", 128}, {"unet", "unet", 3}, {"y1", "y1", 3}, {"y2", "y2", 3},
        {"cubic_params", "cubic_params", 60}, {"graduated_params", "graduated_params", 24},
        {"elliptical_params", "elliptical_params", 24}, {"graduated_map", "graduated_map", 3},
        {"elliptical_map", "elliptical_map", 3}}},
    {"cair-s", "cair-s", 71, 87, 0, true, {
        {"block0", "encoders.0.0", 2}, {"enc3", "encoders.3.7", 32}, {"middle", "middle", 256},
        {"dec3", "decoders.3.1", 2}, {"ending", "ending", 3}, {"blurred", "color_attention.blur", 1},
        {"colour_map", "color_attention", 4}, {"gain", "gain", 3}}},
    {"cair-m", "cair-m", 71, 87, 0, true, {
        {"block0", "encoders.0.0", 2}, {"enc1_in", "joined.1", 8, 28}, {"pyramid3", "pyramid.3", 3},
        {"colour_map2", "color_attention.2", 32}, {"enc3", "encoders.3.7", 32},
        {"middle", "middle", 256}, {"ending", "ending", 3}, {"gain", "gain", 3}}},
    {"cair-m-tlsc", "cair-m", 71, 87, 40, false, {
        {"pool_in", "encoders.0.0.gated", 2}, {"pool_out", "encoders.0.0.means", 2},
        {"block0", "encoders.0.0", 2}, {"colour_map2", "color_attention.2", 32},
        {"enc3", "encoders.3.7", 32}, {"middle", "middle", 256}, {"ending", "ending", 3}}},
    {"cair-ensemble", NULL, 71, 87, 0, true, {
        {"intro", "intro", 3}, {"block0", "ensemble.0", 3}, {"block1", "ensemble.1", 3},
        {"block2", "ensemble.2", 3}}},
};
/* clang-format on */

static double hashed(guint32 row, guint32 index)
{
    guint32 h = index + (row + 1) * 0x9E3779B9;

    h = (h ^ h >> 16) * 0x85EBCA6B;
    h = (h ^ h >> 13) * 0xC2B2AE35;
    return ((h ^ h >> 16) >> 8) / 8388608.0 - 1;
}

/* A file as the authors' checkpoint converts to: their names, and no metadata. */
static char *checkpoint_from(const char *table_path)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();
    g_autofree char *table = NULL;
    char *path = temporary_path("checkpoint");

    g_assert_true(g_file_get_contents(table_path, &table, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", -1);
    for (guint32 row = 0; rows[row]; row++) {
        g_auto(GStrv) fields = g_strsplit(rows[row], "\t", 4),
                      sides = g_strsplit(fields[1], ",", 4);
        const double centre = g_ascii_strtod(fields[2], NULL),
                     spread = g_ascii_strtod(fields[3], NULL);
        int shape[4], rank = 0, count = 1;

        for (; sides[rank]; rank++)
            count *= shape[rank] = (int)g_ascii_strtoll(sides[rank], NULL, 10);
        g_autofree float *values = g_new(float, count);
        for (int i = 0; i < count; i++)
            values[i] = (float)(centre + spread * hashed(row, (guint32)i));
        rg_tensor_writer_add(writer, fields[0], shape, rank, values);
    }
    g_assert_true(rg_tensor_writer_save(writer, path, NULL));
    return path;
}

static RgTensorFile *tensor_file(const char *path)
{
    g_autoptr(GBytes) bytes = rg_tensor_file_load(path, NULL);
    return rg_tensor_file_parse(bytes, NULL);
}

/* By channel, row and column. */
static float *golden_values(const RgTensorFile *golden, const char *name, const RgTensor *tensor,
                            int channels)
{
    const int shape[] = {channels, tensor->height, tensor->width};
    float *values = g_new(float, (gsize)channels *(gsize)rg_pixels(tensor));

    g_assert_true(
        rg_tensor_file_read(golden, name, shape, rg_pixels(tensor) == 1 ? 1 : 3, values, NULL));
    return values;
}

/* The authors spread window means over the whole map, whose shape is `spread`. */
static void compare(RgExecutor *executor, const RgTensorFile *golden, Intermediate part,
                    const RgTensor *tensor, const RgTensor *spread)
{
    g_autofree float *found = tensor_values(executor, tensor);
    g_autofree float *expected = golden_values(golden, part.golden, spread, part.channels);
    double worst = 0;

    for (int i = 0; i < part.channels * rg_pixels(spread); i++) {
        const int pixel = rg_window_about(tensor, spread, i % rg_pixels(spread));
        const float value =
            found[pixel * tensor->channels + part.first_channel + i / rg_pixels(spread)];
        g_assert_true(isfinite(value));
        worst = fmax(worst, fabsf(value - expected[i]));
    }
    g_test_message("%s differs by %.1e", part.golden, worst);
    g_assert_cmpfloat(worst, <, TOLERANCE);
}

static RgGraph *merge_graph(const Case *test, const RgNetworkOptions *options)
{
    RgGraph *graph = rg_graph_new(test->height, test->width, RG_PYTORCH);

    rg_cair_merge(graph, graph->input, options);
    g_assert_true(rg_graph_plan(graph, options->keep_tensors, NULL));
    return graph;
}

static RegradeModel *merging_model(const Case *test)
{
    RegradeModel *model = blank_model("deeplpf");

    rg_graph_free(model->graph);
    model->graph = merge_graph(test, &(RgNetworkOptions){0});
    return model;
}

/* The ensemble's goldens are of its last stage alone, which no file can be. */
static RegradeModel *load(const Case *test, const char *path)
{
    if (test->architecture) {
        const RgArchitecture *architecture = rg_architecture(test->architecture);
        RegradeModel *model = regrade_model_load(architecture->task, path, NULL);
        g_assert_true(model && model->architecture == architecture);
        return model;
    }
    g_autoptr(RgTensorFile) file = tensor_file(path);
    RegradeModel *model = merging_model(test);
    g_assert_true(rg_model_read_weights(model, file, NULL));
    return model;
}

static void run_case(const Case *test, const RegradeModel *model, const RgTensorFile *golden,
                     bool reuse, bool self_ensemble)
{
    const RgNetworkOptions options = {
        .tlsc_window = test->tlsc_window, .self_ensemble = self_ensemble, .keep_tensors = !reuse};
    g_autoptr(RgGraph) graph = test->architecture
                                   ? rg_model_graph(model, test->height, test->width, options, NULL)
                                   : merge_graph(test, &options);
    const int pixels = test->height * test->width, channels = test->architecture ? 3 : 6;
    g_autofree float *planes = golden_values(golden, "input", &graph->input, channels);
    g_autofree float *input = g_malloc0(rg_tensor_bytes(&graph->input));

    for (int i = 0; i < channels * pixels; i++)
        input[i % pixels * RG_VECTOR + i / pixels] = planes[i];
    g_autoptr(RgExecutor) executor = rg_cpu_executor_new(graph, model->weights, false, NULL, NULL);
    g_assert_true(executor->run(executor, input, 1, NULL));
    for (const Intermediate *part = test->intermediates; !reuse && part->golden; part++) {
        const RgTensor *tensor = &rg_labelled(graph, part->label)->out;
        const bool spread = g_str_equal(part->golden, "pool_out");
        compare(executor, golden, *part, tensor,
                spread ? &rg_labelled(graph, "encoders.0.0")->out : tensor);
    }
    compare(executor, golden, (Intermediate){self_ensemble ? "output_x8" : "output", NULL, 3},
            &graph->output, &graph->output);
}

static void test_golden(const void *data)
{
    const Case *test = data;
    g_autofree char *table = shared_path_or_skip(RG_NAME("reference/%s.tensors.tsv", test->name));
    if (!table)
        return;
    g_autofree char *golden_path =
        shared_path_or_skip(RG_NAME("reference/%s.golden.safetensors", test->name));
    g_autofree char *path = checkpoint_from(table);
    g_autoptr(RgTensorFile) golden = tensor_file(golden_path);
    g_autoptr(RegradeModel) model = load(test, path);

    run_case(test, model, golden, false, false);
    run_case(test, model, golden, true, test->has_x8);
}

enum { RECORDED_HEIGHT = 35, RECORDED_WIDTH = 50, RECORDED_TLSC = 20, RECORDED_VALUES = 9 };

typedef struct {
    const char *architecture;
    float values[RECORDED_VALUES];
} Recording;

/* From commit 48d9da2. The ensemble's is of its last stage, as rounding to 8 bits comes before. */
static const Recording recordings[] = {
    {"deeplpf",
     {1.00000f, 0.65095f, 0.24645f, 1.00000f, 0.35913f, 0.10077f, 0.97290f, 0.15187f, 0.11087f}},
    {"cair-s",
     {0.60573f, 1.76456f, 0.00651f, -0.09134f, 0.57950f, 0.11095f, 0.95765f, 0.84677f, 0.18456f}},
    {"cair-m",
     {0.59803f, 1.09172f, 0.35993f, -0.09260f, 0.09064f, 0.86131f, -0.37549f, 0.69917f, -0.29588f}},
    {"cair-ensemble",
     {-0.26414f, -0.27189f, 0.12185f, -0.29866f, -0.26772f, 0.03540f, -0.47265f, -0.27978f,
      0.07354f}},
};

/* Brings DeepLPF's first picture close to a dark grey, so that few of its outputs are 0 or 1. */
static void keep_off_the_clamps(RegradeModel *model)
{
    float *weights =
        model->weights + rg_graph_offset(model->graph, "backbonenet.final_conv.weight");
    float *bias = model->weights + rg_graph_offset(model->graph, "backbonenet.final_conv.bias");

    for (int i = 0; i < 3 * 3 * 3 * RG_VECTOR; i++)
        weights[i] /= 4;
    bias[0] = bias[1] = bias[2] = 0.25f;
}

static void test_recorded(const void *data)
{
    static float input[RECORDED_HEIGHT * RECORDED_WIDTH][RG_VECTOR];
    const Recording *recording = data;
    const RgNetworkOptions options = {.tlsc_window = RECORDED_TLSC};
    const bool merges = g_str_equal(recording->architecture, "cair-ensemble");
    const Case size = {.height = RECORDED_HEIGHT, .width = RECORDED_WIDTH};
    g_autoptr(RegradeModel) model =
        merges ? merging_model(&size) : blank_model(recording->architecture);
    g_autoptr(RgGraph) graph = merges
                                   ? merge_graph(&size, &options)
                                   : rg_model_graph(model, size.height, size.width, options, NULL);

    model_scramble(model);
    if (g_str_equal(recording->architecture, "deeplpf"))
        keep_off_the_clamps(model);
    for (guint32 i = 0; i < G_N_ELEMENTS(input) * 6; i++)
        input[i / 6][i % 6] = merges || i % 6 < 3 ? (float)(0.5 + 0.5 * hashed(0, i)) : 0;
    g_autoptr(RgExecutor) executor = rg_cpu_executor_new(graph, model->weights, false, NULL, NULL);
    g_assert_true(executor->run(executor, input[0], 1, NULL));
    g_autofree float *output = tensor_values(executor, &graph->output);
    for (int i = 0; i < RECORDED_VALUES; i++) {
        const int pixel = i * (rg_pixels(&graph->output) - 1) / (RECORDED_VALUES - 1);
        g_assert_cmpfloat_with_epsilon(output[pixel * RG_VECTOR + i % 3], recording->values[i],
                                       TOLERANCE);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(RG_NAME("/golden/%s", cases[i].name), &cases[i], test_golden);
    for (gsize i = 0; i < G_N_ELEMENTS(recordings); i++)
        g_test_add_data_func(RG_NAME("/golden/recorded/%s", recordings[i].architecture),
                             &recordings[i], test_recorded);
    return g_test_run();
}
