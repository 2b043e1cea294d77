/* A network, described once as a list of operations. The CPU, CUDA and the trainer all run this. */
#pragma once

#include "kernels/op.h"

#include <glib.h>

/* How the trainer first fills a parameter. */
typedef enum {
    RG_FILL_ZEROS,
    RG_FILL_ONES,
    RG_FILL_RANDOM,  /* scaled to keep the variance from layer to layer */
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
    int fan_in;
    RgPacking packing;
} RgParameter;

/* How many values it has in the file, and where one of those lies among the weights. */
int rg_parameter_values(const RgParameter *parameter);
int rg_parameter_place(const RgParameter *parameter, int index);

typedef struct {
    GArray *ops;        /* of RgOp, in order */
    GArray *parameters; /* of RgParameter */
    int values;         /* per sample */
    int weights;
    RgTensor input, output;
    GHashTable *offsets; /* of the parameters, by name */

    /* Of a picture network alone: see papers/layers.h. */
    bool of_pictures;
    GHashTable *labels;                  /* the numbers of operations, by name */
    guint frozen_ops, frozen_parameters; /* the first so many are not trained */
} RgGraph;

/* Fields left out are the plainest choice: 1x1, stride 1, linear, random weights. */
typedef struct {
    int channels, size, stride;
    RgActivation activation;
    RgTensor plus;  /* added before the activation */
    bool from_zero; /* starts with zero weights, so that it first changes nothing */
} RgConv;

RgGraph *rg_graph_new(int height, int width, int channels);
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

/* Each adds an operation and returns its output, which is the graph's until another is added. A
 * 3x3 convolution is padded with zeros; no other is padded. */
RgTensor rg_conv(RgGraph *graph, const char *name, RgTensor in, RgConv conv);
RgTensor rg_depthwise(RgGraph *graph, const char *name, RgTensor in);
RgTensor rg_norm(RgGraph *graph, const char *name, RgTensor in);
RgTensor rg_gate(RgGraph *graph, RgTensor in);
RgTensor rg_multiply(RgGraph *graph, RgTensor in, RgTensor factor, RgTensor plus);
/* `size` is a multiple of 4. The first `averaged` channels take the mean, the rest the maximum. */
RgTensor rg_pool(RgGraph *graph, RgTensor in, int size, int averaged);
/* Looks every `stride`th pixel of the graph's input up, which must be a thumbnail's features. */
RgTensor rg_look_up(RgGraph *graph, const char *name, int channels, int stride);

#define RG_NO_TENSOR ((RgTensor){0})
