/* The operations that networks are made of, as plain data. Tensors are NHWC floats. */
#pragma once

#include "team.h"

typedef enum {
    RG_OP_CONV,      /* activation(convolution(in[0]) + bias + in[1]); weights are OHWI */
    RG_OP_DEPTHWISE, /* a 3x3 convolution of each channel on its own; weights are HWC */
    RG_OP_NORM,      /* layer norm over the channels of each pixel */
    RG_OP_GATE,      /* the first half of the channels times the second */
    RG_OP_MULTIPLY,  /* in[0] * in[1] + in[2], where in[1] may be one pixel for all */
    RG_OP_POOL, /* over windows: the mean of the first `averaged` channels, the rest's maximum */
} RgOpKind;

typedef enum { RG_LINEAR, RG_LEAKY, RG_SIGMOID } RgActivation;

#define RG_LEAK 0.1f
#define RG_NORM_EPSILON 1e-6f

/* A tensor with no channels is an absent one. */
typedef struct {
    int offset; /* into the values of one sample */
    int height, width, channels;
} RgTensor;

typedef struct {
    RgOpKind kind;
    RgActivation activation;
    int size, stride, pad;
    int averaged;
    int weight, bias; /* offsets into the weights */
    RgTensor in[3], out;
} RgOp;

/* The numbers that a network works on. Its gradients are a second one of these. */
typedef struct {
    float *values;
    float *weights;
    int batch;
} RgMemory;

/* Operations that one team can run in a row for one pixel, with no wait for the other pixels. */
enum { RG_CHAIN_OPS = 12, RG_CHAIN_PATCH = 1024 };

typedef struct {
    int count;
    int parts; /* teams for each pixel; more than one only for a lone convolution */
    RgOp op[RG_CHAIN_OPS];
} RgChain;

RG_INLINE int rg_pixels(const RgTensor *tensor)
{
    return tensor->height * tensor->width;
}

/* Pixels are numbered through the whole batch. */
RG_INLINE float *rg_pixel(const RgMemory *memory, const RgTensor *tensor, int pixel)
{
    return memory->values + (ptrdiff_t)tensor->offset * memory->batch +
           (ptrdiff_t)pixel * tensor->channels;
}

/* How many numbers a convolution reads for one output. */
RG_INLINE int rg_patch_size(const RgOp *op)
{
    return op->size * op->size * op->in[0].channels;
}

/* The input pixels under one output pixel. */
typedef struct {
    int first; /* of the sample */
    int top, left;
} RgWindow;

RG_INLINE RgWindow rg_window(const RgOp *op, int pixel)
{
    const int within = pixel % rg_pixels(&op->out);
    const RgWindow window = {pixel / rg_pixels(&op->out) * rg_pixels(&op->in[0]),
                             within / op->out.width * op->stride - op->pad,
                             within % op->out.width * op->stride - op->pad};
    return window;
}

/* The number of a pixel in a window, or -1 in the padding. */
RG_INLINE int rg_tap(const RgOp *op, RgWindow window, int row, int column)
{
    const int y = window.top + row, x = window.left + column;
    const bool inside = y >= 0 && y < op->in[0].height && x >= 0 && x < op->in[0].width;
    return inside ? window.first + y * op->in[0].width + x : -1;
}
