/* Every backward pass against finite differences, and CUDA's against the CPU's. */
#include "engine/train/loss/loss.h"
#include "engine/train/optimise/muon.h"
#include "engine/train/optimise/optimiser.h"
#include "tests/support/files.h"
#include "tests/support/slopes.h"

/* Each operation follows convolutions, whose weights' gradients check those of its inputs. */
static void add_operation(RgGraph *graph, const char *name)
{
    int bias = 0;
    const RgTensor a =
        rg_conv(graph, "a", graph->input,
                (RgConv){16, .carry_bias = g_str_has_suffix(name, "gate") ? &bias : NULL});
    const gboolean second = g_str_has_prefix(name, "multiply") || g_str_equal(name, "conv-plus");
    const RgTensor b = second ? rg_conv(graph, "b", graph->input, (RgConv){.outputs = 16}) : a;

    if (g_str_equal(name, "conv-3x3-strided"))
        rg_conv(graph, "op", a, (RgConv){5, 3, 2, 1, RG_LEAKY});
    else if (g_str_equal(name, "conv-2x2"))
        rg_conv(graph, "op", a, (RgConv){5, 2, 2, .activation = RG_SIGMOID});
    else if (g_str_equal(name, "conv-whole"))
        rg_conv(graph, "op", a, (RgConv){.outputs = 5, .size = a.width});
    else if (g_str_equal(name, "conv-plus"))
        rg_conv(graph, "op", a, (RgConv){16, .activation = RG_SIGMOID, .plus = b});
    else if (g_str_equal(name, "depthwise-gate"))
        rg_depthwise_gate(graph, "op", a, bias);
    else if (g_str_equal(name, "norm"))
        rg_norm(graph, "op", a);
    else if (g_str_equal(name, "gate"))
        rg_gate(graph, a, bias);
    else if (g_str_equal(name, "multiply"))
        rg_multiply(graph, a, b, a);
    else if (g_str_equal(name, "multiply-by-one-pixel"))
        rg_multiply(graph, a, rg_pool(graph, b, b.width, b.channels), RG_NO_TENSOR);
    else if (g_str_equal(name, "look-up"))
        rg_conv(graph, "sum", a, (RgConv){16, 1, 2, .plus = rg_look_up(graph, "op", 16, 2)});
    else if (g_str_equal(name, "flatten"))
        rg_flatten(graph, rg_conv(graph, "whole", a, (RgConv){.outputs = 5, .size = a.width}), a);
    else
        rg_pool(graph, a, 4, 8);
}

static void test_operation(const void *name)
{
    g_autoptr(RgGraph) graph = rg_graph_new(8, 8, RG_NATIVE);

    add_operation(graph, name);
    g_assert_true(rg_graph_plan(graph, true, NULL));
    g_autofree float *weights = g_new0(float, graph->weights);
    fill(weights, graph->weights, 0.4f, 1);
    check_weight_gradients(graph, weights);
}

typedef struct {
    RegradeModel *model;
    Sample sample;
    float output[2048], output_grad[2048], *weight_grads;
} Example;

static double example_loss(void *data)
{
    Example *example = data;
    Loss *loss = example->model->heads.kind == RG_HEADS_LPF ? lpf_loss : cair_loss;
    Score score = {0};

    loss(example->model, &example->sample, example->output, example->output_grad,
         example->weight_grads, &score);
    return score.loss;
}

static Example *example_new(const char *architecture, int label)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(5);
    Example *example = g_new0(Example, 1);

    example->model = blank_model(architecture);
    example->weight_grads = g_new0(float, example->model->graph->weights);
    example->sample.label = label;
    example->sample.keeps_white = true;
    example->sample.weakness = 0.4f;
    for (SamplePixel *pixel = example->sample.pixels;
         pixel < example->sample.pixels + SAMPLE_PIXELS; pixel++) {
        *pixel = (SamplePixel){.x = uniform(rng, 0, 1), .y = uniform(rng, 0, 1)};
        for (int c = 0; c < 3; c++) {
            pixel->in[c] = uniform(rng, 0, 1);
            pixel->wanted[c] = pixel->in[c] * (0.5f + 0.4f * pixel->x * pixel->y);
        }
    }
    fill(example->output, example->model->heads.outputs, 0.3f, 4);
    return example;
}

static void example_free(Example *example)
{
    regrade_model_unref(example->model);
    g_free(example->weight_grads);
    g_free(example);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Example, example_free)

/* One at a time, so that a small gradient cannot hide behind large ones. */
static void check_each_output(Example *example)
{
    const int count = example->model->heads.outputs;

    example_loss(example);
    g_autofree float *grads = g_memdup2(example->output_grad, sizeof example->output_grad);
    for (int i = 0; i < count; i++)
        if (grads[i] != 0)
            check_slopes(example_loss, example, &example->output[i], &grads[i], 1, 4e-3f);
}

static double twins_loss(void *data)
{
    Example *example = data;
    Score score = {0};

    twin_loss(&example->model->heads, example->output,
              memset(example->output_grad, 0, sizeof example->output_grad), &score);
    return score.loss;
}

static void test_twins(void)
{
    g_autoptr(Example) example = example_new("lpf-video", TRUE);

    twins_loss(example);
    g_autofree float *grads = g_memdup2(example->output_grad, sizeof example->output_grad);
    check_slopes(twins_loss, example, example->output, grads, 2 * example->model->heads.outputs,
                 1e-2f);
}

static void test_lpf_heads(void)
{
    g_autoptr(Example) example = example_new("lpf-video", TRUE);
    check_each_output(example);
}

static void test_lpf_heads_with_five_instances(void)
{
    g_autoptr(Example) example = example_new("lpf-video", TRUE);
    RegradeModel *usual = example->model;

    example->model = rg_model_new(usual->architecture, regrade_model_looks(usual),
                                  (RgLpfDesign){20, 5, 5, 8} /* and no dense head */, NULL);
    regrade_model_unref(usual);
    fill(memset(example->output, 0, sizeof example->output), example->model->heads.outputs, 0.3f,
         4);
    check_each_output(example);
    g_assert_cmpfloat(
        fabsf(((LpfOutput *)example->output_grad)->filter[LPF_MOST_FILTERS - 1].brightness), >,
        1e-3);
}

static void test_cair_guess(void)
{
    g_autoptr(Example) example = example_new("cair-video", CAIR_UNKNOWN);
    check_each_output(example);
}

static void test_cair_look(void)
{
    g_autoptr(Example) example = example_new("cair-video", CAIR_FIRST_LOOK + 1);
    const int start = example->model->heads.looks + (int)(sizeof(CairLook) / sizeof(float));
    const int part_ends[] = {3 * RG_KNOTS,
                             3 * RG_KNOTS + 12,
                             RG_GLOBAL_VALUES,
                             CAIR_INVERSE_VALUES,
                             2 * CAIR_INVERSE_VALUES,
                             2 * CAIR_INVERSE_VALUES + CAIR_MASKS * RG_NODES};
    float *look = example->model->weights + start;

    fill(look, 2 * CAIR_INVERSE_VALUES, 0.02f, 6);
    fill(((CairLook *)look)->mask[0], CAIR_MASKS * RG_NODES, 0.5f, 6);
    example_loss(example);
    g_autofree float *grads = g_memdup2(example->weight_grads + start, sizeof(CairLook));
    for (int part = 0, first = 0; part < (int)G_N_ELEMENTS(part_ends); first = part_ends[part++])
        check_slopes(example_loss, example, look + first, grads + first, part_ends[part] - first,
                     3e-3f);
    check_each_output(example);
}

/* Rows of very different lengths come out at right angles, and about equally long. */
static void test_orthogonalise(void)
{
    enum { SHORT = 6, LONG = 20 };

    for (int tall = 0; tall < 2; tall++) {
        const int across = tall ? 1 : LONG, along = tall ? SHORT : 1;
        float matrix[SHORT * LONG] = {0};

        fill(matrix, SHORT * LONG, 1, 8);
        for (int k = 0; k < LONG; k++)
            matrix[(ptrdiff_t)k * along] *= 20;
        orthogonalise(matrix, tall ? LONG : SHORT, tall ? SHORT : LONG);
        for (int i = 0; i < SHORT * SHORT; i++) {
            float product = 0;
            for (int k = 0; k < LONG; k++)
                product +=
                    matrix[i / SHORT * across + k * along] * matrix[i % SHORT * across + k * along];
            g_assert_cmpfloat_with_epsilon(product, i / SHORT == i % SHORT ? 0.95 : 0, 0.5);
        }
    }
}

static void test_cuda_agrees(const void *architecture)
{
    g_autoptr(RegradeModel) model = blank_model(architecture);

    weights_fill(model, 1);
    fill(model->weights, model->graph->weights, 0.02f, 1);
    compare_learners(model->graph, model->weights);
}

int main(int argc, char **argv)
{
    static const char *const operations[] = {
        "conv-3x3-strided",      "conv-2x2", "conv-whole", "conv-plus",
        "depthwise-gate",        "norm",     "gate",       "multiply",
        "multiply-by-one-pixel", "look-up",  "flatten",    "pool"};

    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(operations); i++) {
        g_autofree char *path = g_strconcat("/gradients/", operations[i], NULL);
        g_test_add_data_func(path, operations[i], test_operation);
    }
    g_test_add_func("/gradients/orthogonalise", test_orthogonalise);
    g_test_add_func("/gradients/twins", test_twins);
    g_test_add_func("/gradients/lpf-heads", test_lpf_heads);
    g_test_add_func("/gradients/lpf-heads-with-five-instances", test_lpf_heads_with_five_instances);
    g_test_add_func("/gradients/cair-guess", test_cair_guess);
    g_test_add_func("/gradients/cair-look", test_cair_look);
    g_test_add_data_func("/gradients/cuda-agrees/lpf-video", "lpf-video", test_cuda_agrees);
    g_test_add_data_func("/gradients/cuda-agrees/cair-video", "cair-video", test_cuda_agrees);
    return g_test_run();
}
