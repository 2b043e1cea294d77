/* The backward passes of the papers' networks, and their losses. */
#include "engine/train/loss/loss.h"
#include "kernels/scene/view.h"
#include "tests/support/networks.h"
#include "tests/support/slopes.h"

enum { HEIGHT = 12, WIDTH = 14, CHANNELS = 2 * RG_VECTOR, LOSS_SIDE = 34, INSTANCES = 2 };

static RgTensor layer(RgGraph *graph, const char *name, RgConv settings)
{
    return rg_conv(graph, name, graph->input, settings);
}

static const struct {
    const char *name;
    RgResampler down, across;
    int height, width;
} resamplings[] = {
    {"pad-and-crop", RG_KEEP, RG_KEEP, HEIGHT + 3, WIDTH - 2},
    {"reflect", RG_REFLECT, RG_REFLECT, HEIGHT + 2, WIDTH + 2},
    {"repeat", RG_REPEAT, RG_REPEAT_LATE, 2 * HEIGHT + 1, 2 * WIDTH + 1},
    {"bilinear", RG_BILINEAR, RG_BILINEAR, 7, 19},
    {"bicubic-and-blur", RG_BICUBIC_HALF, RG_GAUSSIAN, HEIGHT / 2, WIDTH},
};

/* Each operation follows convolutions, whose weights' gradients check those of its inputs. */
static void add_operation(RgGraph *graph, const char *name)
{
    const RgConv plain = {.outputs = CHANNELS};
    const bool carries = g_str_has_suffix(name, "gate") || g_str_equal(name, "residual");
    int bias = 0;
    const RgTensor a = layer(graph, "a", (RgConv){CHANNELS, .carry_bias = carries ? &bias : NULL});
    const RgTensor half = {HEIGHT, WIDTH, CHANNELS / 2};

    if (g_str_equal(name, "conv"))
        rg_conv(graph, "op", a, (RgConv){3, 3, 2, 1, RG_BARELY_LEAKY});
    else if (g_str_equal(name, "norm"))
        rg_norm(graph, "op", a);
    else if (g_str_equal(name, "attention"))
        rg_graph_add(graph,
                     (RgOp){RG_OP_MULTIPLY, .in = {a, rg_window_means(graph, a, G_MAXINT), a}}, a);
    else if (g_str_equal(name, "window-means"))
        rg_window_means(graph, a, 5);
    else if (g_str_equal(name, "max-pool"))
        rg_max_pool(graph, a);
    else if (g_str_equal(name, "shuffle"))
        rg_shuffle(graph, rg_conv(graph, "op", a, (RgConv){4 * CHANNELS, 2, 2, .shuffled = true}),
                   a);
    else if (g_str_equal(name, "mix"))
        rg_mix(graph, a, RG_MIRROR_X, 0.5f, layer(graph, "b", plain));
    else if (g_str_equal(name, "depthwise-gate"))
        rg_depthwise_gate(graph, "op", a, bias);
    else if (g_str_equal(name, "gate"))
        rg_gate(graph, a, bias);
    else if (g_str_equal(name, "residual"))
        rg_residual(graph, "op", "beta", a, bias, layer(graph, "b", plain));
    else if (g_str_equal(name, "squash"))
        rg_graph_add(graph, (RgOp){RG_OP_SQUASH, .in = {a}}, a);
    else if (g_str_equal(name, "fuse"))
        rg_graph_add(graph, (RgOp){RG_OP_FUSE, .in = {a, layer(graph, "b", plain), a}}, half);
    for (gsize i = 0; i < G_N_ELEMENTS(resamplings); i++)
        if (g_str_equal(name, resamplings[i].name))
            rg_resample(graph, a, layer(graph, "b", plain), resamplings[i].down,
                        resamplings[i].height, resamplings[i].across, resamplings[i].width);
    if (g_str_has_prefix(name, "cubic")) {
        const int terms = (int)g_ascii_strtoll(name + strlen("cubic-"), NULL, 10);
        const RgTensor coefficients =
            rg_window_means(graph, layer(graph, "b", (RgConv){.outputs = 3 * terms}), G_MAXINT);
        rg_graph_add(graph, (RgOp){RG_OP_CUBIC, .size = terms, .in = {a, coefficients}}, half);
    }
}

static void test_operation(const void *name)
{
    g_autoptr(RgGraph) graph = rg_graph_new(HEIGHT, WIDTH, RG_PYTORCH);

    add_operation(graph, name);
    g_assert_cmpuint(graph->ops->len, >, 1);
    g_assert_true(rg_graph_plan(graph, true, NULL));
    g_autofree float *weights = g_new0(float, graph->weights);
    fill(weights, graph->weights, 0.2f, 1);
    check_weight_gradients(graph, weights);
}

/* The parameters are the bias of the layer "head". */
static RgGraph *filter_graph(RgOpKind kind, bool as_released)
{
    RgGraph *graph = rg_graph_new(1, 1, RG_PYTORCH);
    RgOp op = {kind, .size = INSTANCES, .as_released = as_released};

    op.in[0] = layer(graph, "head", (RgConv){.outputs = 8 * INSTANCES});
    op.in[1] = rg_graph_add(graph, (RgOp){RG_OP_SQUASH, .in = {op.in[0]}}, op.in[0]);
    rg_graph_add(graph, op, (RgTensor){5, 7, RG_VECTOR});
    g_assert_true(rg_graph_plan(graph, true, NULL));
    return graph;
}

static float *filter_weights(const RgGraph *graph, const float parameters[8 * INSTANCES])
{
    float *weights = g_new0(float, graph->weights);

    memcpy(weights + rg_graph_offset(graph, "head.bias"), parameters, sizeof(float[8 * INSTANCES]));
    return weights;
}

/* Away from where the authors' formulas stop the gradient on purpose. */
static void test_local_filters(void)
{
    static const float graduated[] = {2,     -2,   0.4f, -0.7f, -1,   -1,    0.5f,  0.8f,
                                      -0.4f, 0.1f, 0.2f, -0.3f, 0.1f, 0.25f, -0.2f, -0.4f};
    static const float elliptical[] = {0.1f, -0.2f, -0.15f, 0.2f,  0.6f, -0.3f, 0.2f,  0.5f,
                                       0.3f, -0.6f, 0.2f,   -0.3f, 0.1f, 0.25f, -0.2f, -0.4f};

    for (int i = 0; i < 2; i++) {
        g_autoptr(RgGraph) graph = filter_graph(i ? RG_OP_ELLIPTICAL : RG_OP_GRADUATED, false);
        g_autofree float *weights = filter_weights(graph, i ? elliptical : graduated);
        check_weight_gradients(graph, weights);
    }
}

static void test_inversion_is_learned_unless_as_released(void)
{
    static const float parameters[8 * INSTANCES] = {0.3f, -0.3f, [10] = 0.2f, -0.3f,
                                                    0.1f, 0.25f, -0.2f,       -0.4f};

    for (int as_released = 0; as_released < 2; as_released++) {
        g_autoptr(RgGraph) graph = filter_graph(RG_OP_GRADUATED, as_released);
        g_autofree float *weights = filter_weights(graph, parameters),
                         *grads = weight_gradients(graph, weights);
        for (int i = 0; i < INSTANCES; i++)
            g_assert_true((grads[rg_graph_offset(graph, "head.bias") + i] == 0) == as_released);
    }
}

typedef struct {
    ImageLoss *loss;
    float output[LOSS_SIDE * LOSS_SIDE * RG_VECTOR], target[LOSS_SIDE * LOSS_SIDE * RG_VECTOR];
    float grad[LOSS_SIDE * LOSS_SIDE * RG_VECTOR];
} Example;

/* Scaled up, as one value has a small part in a mean. */
static double example_loss(void *data)
{
    Example *example = data;
    Score score = {0};

    example->loss(example->output, example->target, LOSS_SIDE, example->grad, &score);
    return score.loss * LOSS_SIDE * LOSS_SIDE;
}

static void ms_ssim_loss(const float *output, const float *target, int side, float *grad,
                         Score *score)
{
    lab_and_ms_ssim(output, target, side, (LabWeights){0, 1}, grad, score);
}

static void test_loss(const void *name)
{
    g_autofree Example *example = g_new0(Example, 1);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    const int count = G_N_ELEMENTS(example->grad);

    example->loss = g_str_equal(name, "psnr")  ? psnr_loss
                    : g_str_equal(name, "lab") ? lab_loss
                                               : ms_ssim_loss;
    for (int i = 0; i < count; i++) {
        example->target[i] = i % RG_VECTOR < 3 ? uniform(rng, 0, 1) : 0;
        example->output[i] = i % RG_VECTOR < 3 ? example->target[i] / 2 + uniform(rng, 0, 0.3f) : 0;
    }
    example_loss(example);
    g_autofree float *grads = g_memdup2(example->grad, sizeof example->grad);
    for (int i = 0; i < count; i++)
        grads[i] *= LOSS_SIDE * LOSS_SIDE;
    check_slopes(example_loss, example, example->output, grads, count, 0.03f);
}

/* Mid grey against white: L differs by 0.4661, and a and b not at all. Equal pictures cost nothing.
 */
static void test_lab_values(void)
{
    g_autofree Example *example = g_new0(Example, 1);

    example->loss = lab_loss;
    for (gsize i = 0; i < G_N_ELEMENTS(example->grad); i++)
        example->output[i] = example->target[i] = i % RG_VECTOR < 3 ? 1 : 0;
    g_assert_cmpfloat_with_epsilon(example_loss(example) / (LOSS_SIDE * LOSS_SIDE), 0, 1e-6);
    for (gsize i = 0; i < G_N_ELEMENTS(example->grad); i++)
        example->output[i] /= 2;
    g_assert_cmpfloat_with_epsilon(example_loss(example) / (LOSS_SIDE * LOSS_SIDE), 0.4661 / 3,
                                   5e-4);
}

static void test_cuda_agrees(const void *architecture)
{
    g_autoptr(RegradeModel) model = scrambled_model(architecture);
    g_autoptr(RgGraph) graph = planned_graph(model, 48, 48, (RgNetworkOptions){0}, false);

    /* DeepLPF's maps jump at their rims, so TF32's rounding would move whole pixels across. */
    g_setenv("REGRADE_CUDA_PRECISION", "fp32", TRUE);
    compare_learners(graph, model->weights);
}

int main(int argc, char **argv)
{
    static const char *const operations[] = {
        "conv",           "norm", "attention", "window-means", "max-pool", "shuffle",  "mix",
        "depthwise-gate", "gate", "residual",  "squash",       "fuse",     "cubic-10", "cubic-20"};

    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(operations); i++)
        g_test_add_data_func(RG_NAME("/picture-gradients/%s", operations[i]), operations[i],
                             test_operation);
    for (gsize i = 0; i < G_N_ELEMENTS(resamplings); i++)
        g_test_add_data_func(RG_NAME("/picture-gradients/%s", resamplings[i].name),
                             resamplings[i].name, test_operation);
    g_test_add_func("/picture-gradients/local-filters", test_local_filters);
    g_test_add_func("/picture-gradients/inversion-is-learned-unless-as-released",
                    test_inversion_is_learned_unless_as_released);
    g_test_add_data_func("/picture-gradients/psnr-loss", "psnr", test_loss);
    g_test_add_data_func("/picture-gradients/lab-loss", "lab", test_loss);
    g_test_add_data_func("/picture-gradients/ms-ssim-loss", "ms-ssim", test_loss);
    g_test_add_func("/picture-gradients/lab-values", test_lab_values);
    g_test_add_data_func("/picture-gradients/cuda-agrees/cair-m", "cair-m", test_cuda_agrees);
    g_test_add_data_func("/picture-gradients/cuda-agrees/deeplpf", "deeplpf", test_cuda_agrees);
    return g_test_run();
}
