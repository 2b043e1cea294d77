/* What picture networks are built from. They map a picture of any size to a picture.
 *
 * Their tensors have whole runs of channels, with zeros as padding, and their parameters have
 * PyTorch's names and shapes. A layer that is named twice shares its weights. Until the graph has
 * been planned, a tensor's offset is only its serial number. */
#pragma once

#include "engine/graph.h"
#include "kernels/picture/run.h"

RgGraph *rg_picture_graph_new(int height, int width);

/* Gives every tensor its place. With `reuse`, a place is free again after its tensor's last reader.
 * Fails if `batch` samples would pass the limit on memory. */
gboolean rg_graph_plan(RgGraph *graph, bool reuse, int batch, GError **error);

/* Names the last operation, unless the name is taken, so that its output can be inspected. */
void rg_label(RgGraph *graph, const char *name);
const RgOp *rg_labelled(const RgGraph *graph, const char *name);

/* A name that lives until the end of the enclosing block. */
enum { RG_LONGEST_NAME = 96 };
const char *rg_format_name(char *name, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define RG_NAME(...) rg_format_name((char[RG_LONGEST_NAME]){0}, __VA_ARGS__)

/* Fields left out are the plainest choice: 1x1, stride 1, no padding, linear, with a bias. */
typedef struct {
    int outputs, size, stride, pad;
    RgActivation activation;
    RgTensor plus;           /* added before the activation */
    int inputs, first_input; /* the channels that it reads, if not all */
    bool dense;              /* a fully connected layer, whose weights have two axes */
    bool shuffled;           /* rg_shuffle() follows */
    bool unbiased;
    int *carry_bias; /* takes the bias's offset, for the next operation to add it */
} RgLayer;

/* Each adds operations and returns their output. op.h says what they do. */
RgTensor rg_layer(RgGraph *graph, const char *name, RgTensor in, RgLayer layer);
RgTensor rg_layer_norm(RgGraph *graph, const char *name, RgTensor in);
RgTensor rg_depthwise_gate(RgGraph *graph, const char *name, RgTensor in, int carried_bias);
RgTensor rg_residual(RgGraph *graph, const char *name, const char *scale, RgTensor in,
                     int carried_bias, RgTensor plus);
RgTensor rg_resample(RgGraph *graph, RgTensor first, RgTensor second, RgResampler down, int height,
                     RgResampler across, int width);
/* The mean of every window that fits. One that is larger than the map shrinks to it. */
RgTensor rg_window_means(RgGraph *graph, RgTensor in, int window);
RgTensor rg_max_pool(RgGraph *graph, RgTensor in);
RgTensor rg_shuffle(RgGraph *graph, RgTensor in, RgTensor plus);
RgTensor rg_mix(RgGraph *graph, RgTensor in, unsigned orientation, float gain, RgTensor plus);

/* The orientation that undoes one. */
unsigned rg_orientation_inverse(unsigned orientation);

/* Adds any operation, with an output of this shape. */
RgTensor rg_step(RgGraph *graph, RgOp op, RgTensor shape);

static inline RgTensor rg_add(RgGraph *graph, RgTensor a, RgTensor b)
{
    return rg_mix(graph, a, 0, 1, b);
}

static inline RgTensor rg_join(RgGraph *graph, RgTensor a, RgTensor b)
{
    return rg_resample(graph, a, b, RG_KEEP, a.height, RG_KEEP, a.width);
}
