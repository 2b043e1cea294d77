#include "layers.h"

#include "kernels/view.h"

RgGraph *rg_picture_graph_new(int height, int width)
{
    RgGraph *graph = rg_graph_new(0, 0, 0);

    graph->of_pictures = true;
    graph->input = graph->output = (RgTensor){0, height, width, RG_RUN};
    return graph;
}

const char *rg_format_name(char *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(name, RG_LONGEST_NAME, format, arguments);
    va_end(arguments);
    return name;
}

void rg_label(RgGraph *graph, const char *name)
{
    if (!g_hash_table_contains(graph->labels, name))
        g_hash_table_insert(graph->labels, g_strdup(name), GUINT_TO_POINTER(graph->ops->len));
}

const RgOp *rg_labelled(const RgGraph *graph, const char *name)
{
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(graph->labels, name));
    return count ? rg_graph_op(graph, count - 1) : NULL;
}

RgTensor rg_step(RgGraph *graph, RgOp op, RgTensor shape)
{
    op.out = shape;
    op.out.offset = (int)graph->ops->len + 1;
    g_array_append_val(graph->ops, op);
    return graph->output = op.out;
}

RgTensor rg_layer(RgGraph *graph, const char *name, RgTensor in, RgLayer layer)
{
    const int size = MAX(layer.size, 1), stride = MAX(layer.stride, 1);
    const int inputs = layer.inputs ? layer.inputs : in.channels, side = layer.dense ? 0 : size;
    const int quarter = layer.shuffled ? rg_whole_runs(layer.outputs / 4) : 0;
    const int channels = layer.shuffled ? 4 * quarter : rg_whole_runs(layer.outputs);
    const int patch = size * size * in.channels;
    const RgParameter weight = {.shape = {layer.outputs, inputs, side, side},
                                .count = channels * patch,
                                .fill = RG_FILL_UNIFORM,
                                .decays = true,
                                .fan_in = size * size * inputs,
                                .packing = {layer.first_input, patch, in.channels, quarter}};
    const RgParameter bias = {.shape = {layer.outputs},
                              .count = channels,
                              .fill = RG_FILL_UNIFORM,
                              .fan_in = weight.fan_in,
                              .packing = {.per_output = 1, .per_quarter = quarter}};
    RgOp op = {RG_OP_CONV,        layer.activation,      size, stride, layer.pad,
               .bias = RG_ABSENT, .in = {in, layer.plus}};

    op.weight = rg_graph_add_parameter(graph, name, "weight", weight);
    if (!layer.unbiased)
        *(layer.carry_bias ? layer.carry_bias : &op.bias) =
            rg_graph_add_parameter(graph, name, "bias", bias);
    return rg_step(graph, op,
                   (RgTensor){0, (in.height + 2 * layer.pad - size) / stride + 1,
                              (in.width + 2 * layer.pad - size) / stride + 1, channels});
}

RgTensor rg_layer_norm(RgGraph *graph, const char *name, RgTensor in)
{
    RgOp op = {RG_OP_NORM, .in = {in}};

    op.weight = rg_graph_add_parameter(graph, name, "weight",
                                       (RgParameter){.shape = {in.channels}, .fill = RG_FILL_ONES});
    op.bias = rg_graph_add_parameter(graph, name, "bias", (RgParameter){.shape = {in.channels}});
    return rg_step(graph, op, in);
}

RgTensor rg_depthwise_gate(RgGraph *graph, const char *name, RgTensor in, int carried_bias)
{
    const RgParameter weight = {.shape = {in.channels, 1, 3, 3},
                                .fill = RG_FILL_UNIFORM,
                                .decays = true,
                                .fan_in = 9,
                                .packing = {.per_output = 1, .per_tap = in.channels}};
    const RgParameter bias = {.shape = {in.channels}, .fill = RG_FILL_UNIFORM, .fan_in = 9};
    RgOp op = {RG_OP_DEPTHWISE_GATE, .in = {in}, .carried_bias = carried_bias};

    op.weight = rg_graph_add_parameter(graph, name, "weight", weight);
    op.bias = rg_graph_add_parameter(graph, name, "bias", bias);
    return rg_step(graph, op, (RgTensor){0, in.height, in.width, in.channels / 2});
}

RgTensor rg_residual(RgGraph *graph, const char *name, const char *scale, RgTensor in,
                     int carried_bias, RgTensor plus)
{
    RgOp op = {RG_OP_RESIDUAL, .in = {in, plus}, .carried_bias = carried_bias};

    op.weight =
        rg_graph_add_parameter(graph, name, scale, (RgParameter){.shape = {1, in.channels, 1, 1}});
    return rg_step(graph, op, in);
}

RgTensor rg_resample(RgGraph *graph, RgTensor first, RgTensor second, RgResampler down, int height,
                     RgResampler across, int width)
{
    const RgOp op = {RG_OP_RESAMPLE, .in = {first, second}, .down = down, .across = across};
    return rg_step(graph, op, (RgTensor){0, height, width, first.channels + second.channels});
}

RgTensor rg_window_means(RgGraph *graph, RgTensor in, int window)
{
    RgTensor shape = in;

    shape.height -= MIN(window, in.height) - 1;
    in = rg_step(graph, (RgOp){RG_OP_BOX, .in = {in}, .down = RG_BOX}, shape);
    shape.width -= MIN(window, in.width) - 1;
    return rg_step(graph, (RgOp){RG_OP_BOX, .in = {in}, .across = RG_BOX}, shape);
}

RgTensor rg_max_pool(RgGraph *graph, RgTensor in)
{
    return rg_step(graph, (RgOp){RG_OP_MAX_POOL, .in = {in}},
                   (RgTensor){0, in.height / 2, in.width / 2, in.channels});
}

RgTensor rg_shuffle(RgGraph *graph, RgTensor in, RgTensor plus)
{
    return rg_step(graph, (RgOp){RG_OP_SHUFFLE, .in = {in, plus}},
                   (RgTensor){0, 2 * in.height, 2 * in.width, in.channels / 4});
}

RgTensor rg_mix(RgGraph *graph, RgTensor in, unsigned orientation, float gain, RgTensor plus)
{
    const RgOp op = {RG_OP_MIX, .in = {in, plus}, .orientation = orientation, .gain = gain};
    return rg_step(graph, op,
                   orientation & RG_TRANSPOSE ? (RgTensor){0, in.width, in.height, in.channels}
                                              : in);
}

unsigned rg_orientation_inverse(unsigned orientation)
{
    const unsigned mirrors = RG_MIRROR_X | RG_MIRROR_Y;
    const bool quarter_turn =
        orientation & RG_TRANSPOSE && orientation & mirrors && (orientation & mirrors) != mirrors;
    return quarter_turn ? orientation ^ mirrors : orientation;
}
