/* Every backward pass against finite differences, and CUDA's against the CPU's. */
#include "engine/module.h"
#include "engine/train/learner.h"
#include "engine/train/loss.h"
#include "engine/train/optimiser.h"
#include "support/files.h"

enum { BATCH = 2 };

typedef double Objective(void *data);

/* Compares the gradient with the objective's slope along a few random directions. */
static void check_slopes(Objective *objective, void *data, float *values, const float *grads,
                         int count, float step)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(7);
    g_autofree float *kept = g_memdup2(values, (gsize)count * sizeof(float));
    g_autofree float *direction = g_new(float, count);
    double length = 0;

    for (int i = 0; i < count; i++)
        length += grads[i] * grads[i];
    g_assert_cmpfloat(length, >, 0);
    for (int trial = 0; trial < 3; trial++) {
        double predicted = 0, side[2];
        for (int i = 0; i < count; i++) {
            direction[i] = (chance(rng, 0.5f) ? 1.0f : -1.0f) / sqrtf((float)count);
            predicted += direction[i] * grads[i];
        }
        for (int sign = 0; sign < 2; sign++) {
            for (int i = 0; i < count; i++)
                values[i] = kept[i] + (sign ? step : -step) * direction[i];
            side[sign] = objective(data);
        }
        memcpy(values, kept, (gsize)count * sizeof(float));
        g_assert_cmpfloat_with_epsilon((side[1] - side[0]) / (2 * step), predicted,
                                       0.05 * sqrt(length / count) + 2e-4);
    }
}

static void fill(float *values, int count, float deviation, guint32 seed)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    for (int i = 0; i < count; i++)
        values[i] += deviation * uniform(rng, -1.7f, 1.7f);
}

typedef struct {
    const RgGraph *graph;
    Learner *learner;
    float *probe; /* the objective is the output's dot product with this */
    int outputs;
} Probed;

static double probed_output(void *data)
{
    const Probed *probed = data;
    double sum = 0;

    g_assert_true(probed->learner->forward(probed->learner, NULL));
    for (int i = 0; i < probed->outputs; i++)
        sum += probed->learner->output[i] * probed->probe[i];
    return sum;
}

/* Returns the gradients of the weights. */
static float *probe(Probed *probed, const RgGraph *graph, Learner *learner)
{
    const int inputs = BATCH * rg_pixels(&graph->input) * graph->input.channels;
    float *grads = g_new0(float, graph->weights);

    *probed =
        (Probed){graph, learner, NULL, BATCH * rg_pixels(&graph->output) * graph->output.channels};
    probed->probe = g_new0(float, probed->outputs);
    fill(probed->probe, probed->outputs, 1, 2);
    fill(memset(learner->input, 0, (gsize)inputs * sizeof(float)), inputs, 1, 3);
    probed_output(probed);
    memcpy(learner->output_grad, probed->probe, (gsize)probed->outputs * sizeof(float));
    g_assert_true(learner->backward(learner, grads, NULL));
    return grads;
}

/* Each operation follows convolutions, whose weights' gradients check those of its inputs. */
static void add_operation(RgGraph *graph, const char *name)
{
    const RgTensor a = rg_conv(graph, "a", graph->input, (RgConv){.channels = 8});
    const gboolean second = g_str_has_prefix(name, "multiply") || g_str_equal(name, "conv-plus");
    const RgTensor b = second ? rg_conv(graph, "b", graph->input, (RgConv){.channels = 8}) : a;

    if (g_str_equal(name, "conv-3x3-strided"))
        rg_conv(graph, "op", a, (RgConv){5, 3, 2, .activation = RG_LEAKY});
    else if (g_str_equal(name, "conv-2x2"))
        rg_conv(graph, "op", a, (RgConv){5, 2, 2, .activation = RG_SIGMOID});
    else if (g_str_equal(name, "conv-whole"))
        rg_conv(graph, "op", a, (RgConv){.channels = 5, .size = a.width});
    else if (g_str_equal(name, "conv-plus"))
        rg_conv(graph, "op", a, (RgConv){8, .activation = RG_SIGMOID, .plus = b});
    else if (g_str_equal(name, "depthwise"))
        rg_depthwise(graph, "op", a);
    else if (g_str_equal(name, "norm"))
        rg_norm(graph, "op", a);
    else if (g_str_equal(name, "gate"))
        rg_gate(graph, a);
    else if (g_str_equal(name, "multiply"))
        rg_multiply(graph, a, b, a);
    else if (g_str_equal(name, "multiply-by-one-pixel"))
        rg_multiply(graph, a, rg_pool(graph, b, b.width, b.channels), RG_NO_TENSOR);
    else
        rg_pool(graph, a, 4, 3);
}

static void test_operation(const void *name)
{
    g_autoptr(RgGraph) graph = rg_graph_new(8, 8, 4);
    Probed probed;

    add_operation(graph, name);
    g_autofree float *weights = g_new0(float, graph->weights);
    fill(weights, graph->weights, 0.4f, 1);
    Learner *learner = cpu_learner_new(graph, weights, BATCH, NULL);
    g_autofree float *grads = probe(&probed, graph, learner);
    for (guint i = 0; i < graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(graph, i);
        check_slopes(probed_output, &probed, weights + parameter->offset, grads + parameter->offset,
                     parameter->count, 1e-3f);
    }
    g_free(probed.probe);
    learner->free(learner);
}

typedef struct {
    RegradeModel *model;
    Sample sample;
    float output[512], output_grad[512], *weight_grads;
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

static double relative_distance(const float *a, const float *b, int count)
{
    double difference = 0, length = 0;

    for (int i = 0; i < count; i++) {
        difference += (a[i] - b[i]) * (a[i] - b[i]);
        length += b[i] * b[i];
    }
    return sqrt(difference / (length + 1e-30));
}

static void test_cuda_agrees(const void *architecture)
{
    g_autoptr(RegradeModel) model = blank_model(architecture);
    g_autoptr(GError) error = NULL;
    LearnerNew *constructor = NULL;
    Probed on_cpu, on_gpu;

    weights_fill(model, 1);
    fill(model->weights, model->graph->weights, 0.02f, 1);
    *(void **)&constructor = rg_module_symbol("regrade-train-cuda", "cuda_learner_new", &error);
    Learner *gpu = constructor ? constructor(model->graph, model->weights, BATCH, &error) : NULL;
    if (!gpu) {
        g_assert_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU);
        g_test_skip(error->message);
        return;
    }
    Learner *cpu = cpu_learner_new(model->graph, model->weights, BATCH, NULL);
    g_autofree float *expected = probe(&on_cpu, model->graph, cpu),
                     *found = probe(&on_gpu, model->graph, gpu);

    /* TF32 keeps 10 bits, and that tips some activations and maxima the other way. */
    g_assert_cmpfloat(relative_distance(gpu->output, cpu->output, on_cpu.outputs), <, 0.01);
    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        g_assert_cmpfloat(relative_distance(found + parameter->offset, expected + parameter->offset,
                                            parameter->count),
                          <, 0.15);
    }
    g_free(on_cpu.probe);
    g_free(on_gpu.probe);
    cpu->free(cpu);
    gpu->free(gpu);
}

int main(int argc, char **argv)
{
    static const char *const operations[] = {"conv-3x3-strided",
                                             "conv-2x2",
                                             "conv-whole",
                                             "conv-plus",
                                             "depthwise",
                                             "norm",
                                             "gate",
                                             "multiply",
                                             "multiply-by-one-pixel",
                                             "pool"};

    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(operations); i++) {
        g_autofree char *path = g_strconcat("/gradients/", operations[i], NULL);
        g_test_add_data_func(path, operations[i], test_operation);
    }
    g_test_add_func("/gradients/twins", test_twins);
    g_test_add_func("/gradients/lpf-heads", test_lpf_heads);
    g_test_add_func("/gradients/cair-guess", test_cair_guess);
    g_test_add_func("/gradients/cair-look", test_cair_look);
    g_test_add_data_func("/gradients/cuda-agrees/lpf-video", "lpf-video", test_cuda_agrees);
    g_test_add_data_func("/gradients/cuda-agrees/cair-video", "cair-video", test_cuda_agrees);
    return g_test_run();
}
