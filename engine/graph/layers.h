/* The layers that networks are built from. A layer that is named twice shares its weights. */
#pragma once

#include "graph.h"

#define RG_NO_TENSOR ((RgTensor){0})

/* A name that lives until the end of the enclosing block. */
enum { RG_LONGEST_NAME = 96 };
const char *rg_format_name(char *name, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define RG_NAME(...) rg_format_name((char[RG_LONGEST_NAME]){0}, __VA_ARGS__)

/* Fields left out are the plainest choice: 1x1, stride 1, no padding, linear, with a bias. */
typedef struct {
    int outputs, size, stride, pad;
    RgActivation activation;
    RgTensor plus;  /* added before the activation */
    bool from_zero; /* RG_NATIVE: starts with zero weights, so that it first changes nothing */
    bool head;      /* its outputs are the network's */
    int inputs, first_input; /* the channels that it reads, if not all */
    bool dense;              /* a fully connected layer, whose weights have two axes */
    bool shuffled;           /* rg_shuffle() follows */
    bool unbiased;
    int *carry_bias; /* takes the bias's offset, for the next operation to add it */
} RgConv;

/* Each adds operations and returns their output. op.h says what they do. */
RgTensor rg_conv(RgGraph *graph, const char *name, RgTensor in, RgConv conv);
RgTensor rg_norm(RgGraph *graph, const char *name, RgTensor in);
RgTensor rg_multiply(RgGraph *graph, RgTensor in, RgTensor factor, RgTensor plus);
RgTensor rg_gate(RgGraph *graph, RgTensor in, int carried_bias);
RgTensor rg_depthwise_gate(RgGraph *graph, const char *name, RgTensor in, int carried_bias);
RgTensor rg_residual(RgGraph *graph, const char *name, const char *scale, RgTensor in,
                     int carried_bias, RgTensor plus);
RgTensor rg_resample(RgGraph *graph, RgTensor first, RgTensor second, RgResampler down, int height,
                     RgResampler across, int width);
/* The mean of every window that fits. One that is larger than the map shrinks to it. */
RgTensor rg_window_means(RgGraph *graph, RgTensor in, int window);
/* `size` is a multiple of 4, and `averaged` of RG_VECTOR. */
RgTensor rg_pool(RgGraph *graph, RgTensor in, int size, int averaged);
/* Looks up every `stride`th pixel of the graph's input, which must be a thumbnail's features. */
RgTensor rg_look_up(RgGraph *graph, const char *name, int channels, int stride);
RgTensor rg_flatten(RgGraph *graph, RgTensor first, RgTensor second);
RgTensor rg_max_pool(RgGraph *graph, RgTensor in);
RgTensor rg_shuffle(RgGraph *graph, RgTensor in, RgTensor plus);
RgTensor rg_mix(RgGraph *graph, RgTensor in, unsigned orientation, float gain, RgTensor plus);

/* The orientation that undoes one. */
unsigned rg_orientation_inverse(unsigned orientation);

static inline RgTensor rg_add(RgGraph *graph, RgTensor a, RgTensor b)
{
    return rg_mix(graph, a, 0, 1, b);
}

static inline RgTensor rg_join(RgGraph *graph, RgTensor a, RgTensor b)
{
    return rg_resample(graph, a, b, RG_KEEP, a.height, RG_KEEP, a.width);
}
