#include "networks.h"

void model_scramble(RegradeModel *model)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);

    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        const double centre = parameter->fill == RG_FILL_ONES ? 1 : parameter->fan_in ? 0 : 0.2;
        const double spread = parameter->fan_in ? 1.2 / sqrt(parameter->fan_in) : 0.1;

        for (int j = 0, count = rg_parameter_values(parameter); j < count; j++)
            model->weights[rg_parameter_place(parameter, j)] =
                (float)(centre + spread * (g_rand_int(rng) * 0x1p-31 - 1));
    }
}

RegradeModel *scrambled_model(const char *architecture)
{
    RegradeModel *model = blank_model(architecture);

    model_scramble(model);
    return model;
}

RegradeModel *shifting_model(const char *architecture, const float shift[3])
{
    RegradeModel *model = blank_model(architecture);
    const int bias = rg_graph_offset(model->graph, "ending.bias");

    memcpy(model->weights + bias, shift, 3 * sizeof(float));
    return model;
}

RgGraph *planned_graph(const RegradeModel *model, int height, int width, RgNetworkOptions options,
                       bool reuse)
{
    options.keep_tensors = !reuse;
    RgGraph *graph = rg_model_graph(model, height, width, options, NULL);

    g_assert_nonnull(graph);
    return graph;
}

float *tensor_values(RgExecutor *executor, const RgTensor *tensor)
{
    float *values = g_malloc(rg_tensor_bytes(tensor));

    g_assert_true(executor->read(executor, tensor, values, NULL));
    return values;
}

char *shared_path_or_skip(const char *name)
{
    const char *folder = g_getenv("REGRADE_SHARED");
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;

    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_test_skip_printf("there is no %s in REGRADE_SHARED", name);
    return NULL;
}
