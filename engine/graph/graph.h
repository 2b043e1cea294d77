/* A network, described once as a list of operations. The CPU, CUDA and the trainer all run this. */
#pragma once

#include "kernels/layers/vector.h"

#include <glib.h>

/* How the trainer first fills a parameter. */
typedef enum {
    RG_FILL_ZEROS,
    RG_FILL_ONES,
    RG_FILL_RANDOM,  /* scaled by the fan-in, to keep the variance from layer to layer */
    RG_FILL_UNIFORM, /* within 1 / sqrt(fan_in), as PyTorch does */
} RgFill;

/* Where the values of a tensor in PyTorch's order, by output, input and tap, lie among the weights.
 * What lies between them is zero. All zeros keeps the file's order. */
typedef struct {
    int first;
    int per_output, per_tap; /* strides; that of the inputs is 1 */
    int per_quarter;         /* if set, output 4 c + q counts as output c + q * per_quarter */
} RgPacking;

typedef struct {
    char *name;
    int shape[4], rank; /* in the file */
    int offset, count;  /* among the weights */
    RgFill fill;
    bool decays;
    bool sparse; /* a sample moves only a few of its values */
    bool head;   /* of a layer whose outputs are the network's */
    bool fitted; /* before training, which leaves it alone */
    int fan_in;
    RgPacking packing;
} RgParameter;

/* How many values it has in the file, and where one of those lies among the weights. */
int rg_parameter_values(const RgParameter *parameter);
int rg_parameter_place(const RgParameter *parameter, int index);

/* How a network's parameters lie in its file, and how the trainer first fills them. */
typedef enum {
    RG_NATIVE,  /* as they lie in memory, with no padding; weights are RG_FILL_RANDOM */
    RG_PYTORCH, /* in PyTorch's shapes, and padded to whole vectors in memory; RG_FILL_UNIFORM */
} RgConvention;

typedef struct {
    RgConvention convention;
    GArray *ops;        /* of RgOp, in order */
    GArray *parameters; /* of RgParameter */
    int values;         /* per sample, once it is planned */
    int weights;
    int largest_patch; /* of any convolution */
    RgTensor input, output;
    GHashTable *offsets;                 /* of the parameters, by name */
    GHashTable *labels;                  /* the ids of operations' outputs, by name */
    guint frozen_ops, frozen_parameters; /* the first so many are not trained */
} RgGraph;

/* The input has one vector of channels. Add operations with layers.h, and then plan the graph. */
RgGraph *rg_graph_new(int height, int width, RgConvention convention);
void rg_graph_free(RgGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgGraph, rg_graph_free)

static inline const RgOp *rg_graph_op(const RgGraph *graph, guint index)
{
    return &g_array_index(graph->ops, RgOp, index);
}

static inline const RgParameter *rg_graph_parameter(const RgGraph *graph, guint index)
{
    return &g_array_index(graph->parameters, RgParameter, index);
}

/* Where a parameter that the graph has lies among the weights. */
static inline int rg_graph_offset(const RgGraph *graph, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(graph->offsets, name));
}

/* Adds LAYER.PART to the weights, unless it is there already, and returns its offset. Its count
 * may be left out if it is not packed. */
int rg_graph_add_parameter(RgGraph *graph, const char *layer, const char *part,
                           RgParameter parameter);

/* Adds any operation, with an output of this shape, which is the graph's until another is added. */
RgTensor rg_graph_add(RgGraph *graph, RgOp op, RgTensor shape);

/* Names the last operation, unless the name is taken, so that its output can be inspected. */
void rg_label(RgGraph *graph, const char *name);
const RgOp *rg_labelled(const RgGraph *graph, const char *name);

/* Gives every tensor its offset. Unless all are to be kept, a tensor's memory is used again after
 * its last reader. Fails if they would pass the limit on memory. */
gboolean rg_graph_plan(RgGraph *graph, bool keep_tensors, GError **error);

static inline gsize rg_tensor_bytes(const RgTensor *tensor)
{
    return (gsize)rg_pixels(tensor) * (gsize)tensor->channels * sizeof(float);
}
