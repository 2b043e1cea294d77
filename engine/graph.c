#include "graph.h"

enum { CACHE_LINE_FLOATS = 16 };

static int reserve(int *used, int count)
{
    const int offset = *used;
    *used += (count + CACHE_LINE_FLOATS - 1) / CACHE_LINE_FLOATS * CACHE_LINE_FLOATS;
    return offset;
}

static RgTensor new_tensor(RgGraph *graph, int height, int width, int channels)
{
    return (RgTensor){reserve(&graph->values, height * width * channels), height, width, channels};
}

static void clear_parameter(void *parameter)
{
    g_free(((RgParameter *)parameter)->name);
}

RgGraph *rg_graph_new(int height, int width, int channels)
{
    RgGraph *graph = g_new0(RgGraph, 1);

    graph->ops = g_array_new(FALSE, FALSE, sizeof(RgOp));
    graph->parameters = g_array_new(FALSE, FALSE, sizeof(RgParameter));
    g_array_set_clear_func(graph->parameters, clear_parameter);
    graph->input = graph->output = new_tensor(graph, height, width, channels);
    return graph;
}

void rg_graph_free(RgGraph *graph)
{
    g_array_unref(graph->ops);
    g_array_unref(graph->parameters);
    g_free(graph);
}

int rg_graph_add_parameter(RgGraph *graph, const char *layer, const char *part,
                           RgParameter parameter)
{
    parameter.name = g_strconcat(layer, ".", part, NULL);
    parameter.count = 1;
    for (parameter.rank = 0; parameter.rank < 4 && parameter.shape[parameter.rank];
         parameter.rank++)
        parameter.count *= parameter.shape[parameter.rank];
    parameter.offset = reserve(&graph->weights, parameter.count);
    g_array_append_val(graph->parameters, parameter);
    return parameter.offset;
}

static RgTensor add_op(RgGraph *graph, RgOp op, int channels)
{
    op.size = MAX(op.size, 1);
    op.stride = MAX(op.stride, 1);
    op.out = new_tensor(graph, (op.in[0].height + 2 * op.pad - op.size) / op.stride + 1,
                        (op.in[0].width + 2 * op.pad - op.size) / op.stride + 1, channels);
    g_array_append_val(graph->ops, op);
    return graph->output = op.out;
}

static RgTensor add_layer(RgGraph *graph, const char *name, RgOp op, RgParameter weight,
                          int channels)
{
    op.weight = rg_graph_add_parameter(graph, name, "weight", weight);
    op.bias = rg_graph_add_parameter(graph, name, "bias", (RgParameter){.shape = {channels}});
    return add_op(graph, op, channels);
}

RgTensor rg_conv(RgGraph *graph, const char *name, RgTensor in, RgConv conv)
{
    const int size = MAX(conv.size, 1);
    const RgOp op = {RG_OP_CONV,  conv.activation, size,
                     conv.stride, size == 3,       .in = {in, conv.plus}};
    const RgParameter weight = {.shape = {conv.channels, size, size, in.channels},
                                .fill = conv.from_zero ? RG_FILL_ZEROS : RG_FILL_RANDOM,
                                .decays = true};
    return add_layer(graph, name, op, weight, conv.channels);
}

RgTensor rg_depthwise(RgGraph *graph, const char *name, RgTensor in)
{
    const RgOp op = {RG_OP_DEPTHWISE, .size = 3, .pad = 1, .in = {in}};
    const RgParameter weight = {
        .shape = {3, 3, in.channels}, .fill = RG_FILL_RANDOM, .decays = true};
    return add_layer(graph, name, op, weight, in.channels);
}

RgTensor rg_norm(RgGraph *graph, const char *name, RgTensor in)
{
    const RgParameter weight = {.shape = {in.channels}, .fill = RG_FILL_ONES};
    return add_layer(graph, name, (RgOp){RG_OP_NORM, .in = {in}}, weight, in.channels);
}

RgTensor rg_gate(RgGraph *graph, RgTensor in)
{
    return add_op(graph, (RgOp){RG_OP_GATE, .in = {in}}, in.channels / 2);
}

RgTensor rg_multiply(RgGraph *graph, RgTensor in, RgTensor factor, RgTensor plus)
{
    return add_op(graph, (RgOp){RG_OP_MULTIPLY, .in = {in, factor, plus}}, in.channels);
}

RgTensor rg_pool(RgGraph *graph, RgTensor in, int size, int averaged)
{
    const RgOp op = {RG_OP_POOL, .size = size, .stride = size, .averaged = averaged, .in = {in}};
    g_assert(size % 4 == 0);
    return add_op(graph, op, in.channels);
}
