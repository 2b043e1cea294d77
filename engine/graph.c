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
    graph->offsets = g_hash_table_new(g_str_hash, g_str_equal);
    graph->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    graph->input = graph->output = new_tensor(graph, height, width, channels);
    return graph;
}

void rg_graph_free(RgGraph *graph)
{
    g_array_unref(graph->ops);
    g_array_unref(graph->parameters);
    g_hash_table_unref(graph->offsets);
    g_hash_table_unref(graph->labels);
    g_free(graph);
}

int rg_parameter_values(const RgParameter *parameter)
{
    int values = 1;

    for (int axis = 0; axis < parameter->rank; axis++)
        values *= parameter->shape[axis];
    return values;
}

int rg_parameter_place(const RgParameter *parameter, int index)
{
    const RgPacking *packing = &parameter->packing;

    if (!packing->per_output)
        return parameter->offset + index;

    const int inputs = MAX(parameter->shape[1], 1);
    const int taps = MAX(parameter->shape[2] * parameter->shape[3], 1);
    int output = index / (inputs * taps);
    if (packing->per_quarter)
        output = output / 4 + output % 4 * packing->per_quarter;
    return parameter->offset + packing->first + output * packing->per_output +
           index % taps * packing->per_tap + index / taps % inputs;
}

int rg_graph_add_parameter(RgGraph *graph, const char *layer, const char *part,
                           RgParameter parameter)
{
    g_autofree char *name = g_strconcat(layer, ".", part, NULL);
    void *offset = NULL;

    if (g_hash_table_lookup_extended(graph->offsets, name, NULL, &offset))
        return GPOINTER_TO_INT(offset);
    parameter.name = g_steal_pointer(&name);
    while (parameter.rank < 4 && parameter.shape[parameter.rank])
        parameter.rank++;
    parameter.count = MAX(parameter.count, rg_parameter_values(&parameter));
    parameter.offset = reserve(&graph->weights, parameter.count);
    g_hash_table_insert(graph->offsets, parameter.name, GINT_TO_POINTER(parameter.offset));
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

RgTensor rg_look_up(RgGraph *graph, const char *name, int channels, int stride)
{
    const RgParameter table = {.shape = {RG_TABLE_SIDE * RG_TABLE_SIDE * RG_TABLE_SIDE, channels},
                               .decays = true,
                               .sparse = true};
    const RgOp op = {RG_OP_LOOK_UP, .stride = stride, .in = {graph->input},
                     .weight = rg_graph_add_parameter(graph, name, "table", table)};
    return add_op(graph, op, channels);
}
