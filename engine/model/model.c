#include "model.h"

#include "engine/cpu/floats.h"

RgGraph *rg_model_graph(const RegradeModel *model, int height, int width, RgNetworkOptions options,
                        GError **error)
{
    const RgArchitecture *architecture = model->architecture;

    if (MIN(height, width) < architecture->least_side) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "The picture is %dx%d, and %s needs at least %d pixels on each side", width,
                    height, architecture->name, architecture->least_side);
        return NULL;
    }
    g_autoptr(RgGraph) graph =
        rg_graph_new(height, width, architecture->image_to_image ? RG_PYTORCH : RG_NATIVE);
    const unsigned turn = options.orientation;

    options.design = model->design;
    options.classes = model->heads.classes;
    const RgTensor result = architecture->network(
        graph, turn ? rg_mix(graph, graph->input, turn, 1, RG_NO_TENSOR) : graph->input, &options);
    if (turn)
        rg_mix(graph, result, rg_orientation_inverse(turn), 1, RG_NO_TENSOR);
    return rg_graph_plan(graph, options.keep_tensors, error) ? g_steal_pointer(&graph) : NULL;
}

RegradeModel *rg_model_new(const RgArchitecture *architecture, const char *const *looks,
                           RgLpfDesign design, GError **error)
{
    const bool local = design.cubic_terms || design.graduated || design.elliptical;
    const int most = architecture->heads == RG_HEADS_CAIR ? CAIR_MAX_CLASSES - CAIR_FIRST_LOOK : 0;
    const int count = (int)g_strv_length((char **)looks);

    if (count > most || (most && !count))
        return RG_MODEL_FAULT("%s takes %d to %d looks, not %d", architecture->name, !!most, most,
                              count);
    const char *name = rg_unusable_look_name(looks);
    if (name)
        return RG_MODEL_FAULT("a look cannot be named \"%s\": that is empty, reserved or taken",
                              name);
    if (!rg_design_check(design, error))
        return NULL;

    RegradeModel *model = g_new0(RegradeModel, 1);
    g_atomic_ref_count_init(&model->references);
    model->architecture = architecture;
    model->looks = g_strdupv((char **)looks);
    model->design = design;
    model->heads =
        (RgHeads){architecture->heads, .local = local, .classes = CAIR_FIRST_LOOK + count};
    model->graph =
        rg_model_graph(model, RG_THUMB, RG_THUMB, (RgNetworkOptions){.keep_tensors = true}, NULL);
    model->heads.filters = architecture->heads == RG_HEADS_LPF ? rg_lpf_filter_count(&design) : 0;
    model->heads.looks = most ? rg_graph_offset(model->graph, "looks.inverse") : 0;
    model->heads.input = model->graph->input.offset;
    model->heads.output = model->graph->output.offset;
    model->heads.outputs = model->graph->output.channels;
    if (design.dense) {
        model->heads.dense = model->heads.outputs - (int)(sizeof(LpfDense) / sizeof(float));
        model->heads.style = rg_graph_offset(model->graph, "style.grade");
    }
    model->weights = rg_floats_new((gsize)model->graph->weights);
    return model;
}

float *rg_model_get_parameter(const RegradeModel *model, const RgParameter *parameter)
{
    const int count = rg_parameter_values(parameter);
    float *values = g_new(float, count);

    for (int i = 0; i < count; i++)
        values[i] = model->weights[rg_parameter_place(parameter, i)];
    return values;
}
