#include "slopes.h"

#include "engine/module.h"
#include "engine/regrade.h"
#include "engine/train/simulate/random.h"
#include "harness.h"

#include <string.h>

void check_slopes(Objective *objective, void *data, float *values, const float *grads, int count,
                  float step)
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
            direction[i] = (with_probability(rng, 0.5f) ? 1.0f : -1.0f) / sqrtf((float)count);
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

void fill(float *values, int count, float deviation, guint32 seed)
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

float *weight_gradients(const RgGraph *graph, float *weights)
{
    Learner *learner = cpu_learner_new(graph, weights, BATCH, NULL);
    Probed probed;
    float *grads = probe(&probed, graph, learner);

    g_free(probed.probe);
    learner->free(learner);
    return grads;
}

void check_weight_gradients(const RgGraph *graph, float *weights)
{
    Learner *learner = cpu_learner_new(graph, weights, BATCH, NULL);
    Probed probed;
    g_autofree float *grads = probe(&probed, graph, learner);

    for (guint i = 0; i < graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(graph, i);
        check_slopes(probed_output, &probed, weights + parameter->offset, grads + parameter->offset,
                     parameter->count, 1e-3f);
    }
    g_free(probed.probe);
    learner->free(learner);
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

void compare_learners(const RgGraph *graph, float *weights)
{
    g_autoptr(GError) error = NULL;
    LearnerNew *constructor = NULL;
    Probed on_cpu, on_gpu;

    *(void **)&constructor = rg_module_symbol(RG_MODULE_TRAIN_CUDA, "cuda_learner_new", &error);
    Learner *gpu = constructor ? constructor(graph, weights, BATCH, &error) : NULL;
    if (!gpu) {
        g_assert_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU);
        skip_for_want_of_gpu(error->message);
        return;
    }
    Learner *cpu = cpu_learner_new(graph, weights, BATCH, NULL);
    g_autofree float *expected = probe(&on_cpu, graph, cpu), *found = probe(&on_gpu, graph, gpu);

    /* TF32 keeps 10 bits, and that tips some activations and maxima the other way. */
    g_assert_cmpfloat(relative_distance(gpu->output, cpu->output, on_cpu.outputs), <, 0.01);
    for (guint i = 0; i < graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(graph, i);
        const double distance = relative_distance(found + parameter->offset,
                                                  expected + parameter->offset, parameter->count);
        if (!(distance < 0.15))
            g_test_fail_printf("the gradient of %s is off by %.2f", parameter->name, distance);
    }
    g_free(on_cpu.probe);
    g_free(on_gpu.probe);
    cpu->free(cpu);
    gpu->free(gpu);
}
