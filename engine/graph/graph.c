#include "graph.h"

/* Parameters start at multiples of this. Checkpoints hold the optimiser's moments in that layout.
 */
enum { CACHE_LINE_FLOATS = 16 };

static void clear_parameter(void *parameter)
{
    g_free(((RgParameter *)parameter)->name);
}

RgGraph *rg_graph_new(int height, int width, RgConvention convention)
{
    RgGraph *graph = g_new0(RgGraph, 1);

    graph->convention = convention;
    graph->ops = g_array_new(FALSE, FALSE, sizeof(RgOp));
    graph->parameters = g_array_new(FALSE, FALSE, sizeof(RgParameter));
    g_array_set_clear_func(graph->parameters, clear_parameter);
    graph->offsets = g_hash_table_new(g_str_hash, g_str_equal);
    graph->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    graph->input = graph->output = (RgTensor){height, width, RG_VECTOR};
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
    parameter.offset = graph->weights;
    graph->weights +=
        (parameter.count + CACHE_LINE_FLOATS - 1) / CACHE_LINE_FLOATS * CACHE_LINE_FLOATS;
    g_hash_table_insert(graph->offsets, parameter.name, GINT_TO_POINTER(parameter.offset));
    g_array_append_val(graph->parameters, parameter);
    return parameter.offset;
}

RgTensor rg_graph_add(RgGraph *graph, RgOp op, RgTensor shape)
{
    op.out = shape;
    op.out.id = (int)graph->ops->len + 1;
    g_array_append_val(graph->ops, op);
    return graph->output = op.out;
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
