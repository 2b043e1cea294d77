/* The operations that networks are made of, as plain data. Tensors are NHWC. */
#pragma once

#include "../simd/team.h"

/* How tensors are stored. Arithmetic is in floats either way. */
#ifdef RG_HALF
#include <cuda_fp16.h>
typedef __half RgValue;
#else
typedef float RgValue;
#endif

typedef enum {
    /* The basic operations, which CUDA can also fuse into chains: see basic.h. */
    RG_OP_CONV,     /* activation(convolution(in[0]) + bias + in[1]); weights are OHWI */
    RG_OP_NORM,     /* layer norm over the channels of each pixel */
    RG_OP_MULTIPLY, /* in[0] * in[1] + in[2], where in[1] may be a smaller map of window means */
    RG_OP_GATE,     /* the first half of the channels of in[0] + carried_bias, times the second */
    RG_OP_DEPTHWISE_GATE, /* likewise, after a 3x3 convolution of each channel; weights are HWC */
    RG_OP_POOL,    /* over windows: the mean of the first `averaged` channels, the rest's maximum */
    RG_OP_LOOK_UP, /* a thumbnail's colours in a learned 3D table; no gradient goes to in[0] */
    RG_OP_FLATTEN, /* all the values of in[0] and then those of in[1], as one pixel */

    RG_OP_RESAMPLE,   /* the channels of in[0], then those of in[1], each resampled */
    RG_OP_BOX,        /* a resampling that is RG_BOX along one axis alone, but faster */
    RG_OP_MAX_POOL,   /* over 2x2 pixels */
    RG_OP_SHUFFLE,    /* gain * in[0], whose channels become 2x2 pixels, + in[1] */
    RG_OP_MIX,        /* gain * in[0], turned, + in[1] */
    RG_OP_RESIDUAL,   /* (in[0] + carried_bias) * weight + in[1] */
    RG_OP_QUANTISE,   /* two images as 8-bit B, G, R, B, G, R */
    RG_OP_SQUASH,     /* (tanh + 1) / 2 */
    RG_OP_CUBIC,      /* DeepLPF's cubic filter, with `size` terms in in[1], on in[0] */
    RG_OP_GRADUATED,  /* the map of `size` filters, from in[0] and its squashed self in[1] */
    RG_OP_ELLIPTICAL, /* likewise */
    RG_OP_FUSE,       /* in[0] scaled by the map in[1], + in[2], with DeepLPF's clamps */
    RG_OP_KINDS,
} RgOpKind;

typedef enum { RG_LINEAR, RG_LEAKY, RG_SIGMOID, RG_BARELY_LEAKY } RgActivation;

/* What RG_OP_RESAMPLE does along one axis. */
typedef enum {
    RG_KEEP,         /* crops the end, or adds zeros there */
    RG_REFLECT,      /* adds a mirrored pixel at each end */
    RG_REPEAT,       /* doubles; an odd size ends in a zero */
    RG_REPEAT_LATE,  /* doubles; an odd size starts with a zero */
    RG_BILINEAR,     /* to any size, with no antialiasing */
    RG_BICUBIC_HALF, /* likewise */
    RG_GAUSSIAN,     /* CAIR's blur */
    RG_BOX,          /* the mean of each window that fits; the output's size sets its width */
} RgResampler;

constexpr int RG_TABLE_SIDE = 13;

constexpr int RG_ABSENT = -1; /* in place of an offset into the weights */

#define RG_NORM_EPSILON 1e-6f

/* A tensor with no channels is an absent one. */
typedef struct {
    int height, width, channels;
    int id;     /* the number of the operation that writes it, from 1; the graph's input is 0 */
    int offset; /* into the values of one sample; rg_graph_plan() sets it */
} RgTensor;

typedef struct {
    RgOpKind kind;
    RgActivation activation;
    int size, stride, pad;
    int averaged;
    int weight, bias; /* offsets into the weights */
    RgTensor in[3], out;
    union {
        int carried_bias; /* the bias of the convolution before, added here to save a pass */
        struct {
            RgResampler down, across;
        };
        struct {
            unsigned orientation; /* as the bits of view.h */
            float gain;
        };
        bool as_released; /* DeepLPF's filters keep the quirks of the authors' code */
    };
} RgOp;

/* The numbers that a network works on. Its gradients are a second one of these. */
typedef struct {
    float *values;
    float *weights;
    int batch;
} RgMemory;

/* Operations that one team can run in a row for one pixel, with no wait for the other pixels. */
constexpr int RG_CHAIN_OPS = 12;
constexpr int RG_CHAIN_PATCH = 1024;

typedef struct {
    int count;
    int parts; /* teams for each pixel; more than one only for a lone convolution */
    RgOp op[RG_CHAIN_OPS];
} RgChain;

/* The slope below zero of any activation but the sigmoid. */
RG_INLINE float rg_leak(RgActivation activation)
{
    return activation == RG_LEAKY ? 0.1f : activation == RG_BARELY_LEAKY ? 0.01f : 1;
}

RG_INLINE int rg_pixels(const RgTensor *tensor)
{
    return tensor->height * tensor->width;
}

/* Pixels are numbered through the whole batch. */
RG_INLINE RgValue *rg_pixel(const RgMemory *memory, const RgTensor *tensor, int pixel)
{
    return (RgValue *)memory->values + (ptrdiff_t)tensor->offset * memory->batch +
           (ptrdiff_t)pixel * tensor->channels;
}

/* How many numbers a convolution reads for one output. */
RG_INLINE int rg_patch_size(const RgOp *op)
{
    return op->size * op->size * op->in[0].channels;
}

/* Where a pixel lies in the batch. */
typedef struct {
    int sample, y, x;
} RgSpot;

RG_INLINE RgSpot rg_spot(const RgTensor *tensor, int pixel)
{
    const unsigned row = (unsigned)pixel / (unsigned)tensor->width;
    const RgSpot spot = {(int)(row / (unsigned)tensor->height),
                         (int)(row % (unsigned)tensor->height), pixel - (int)row * tensor->width};
    return spot;
}

RG_INLINE int rg_pixel_number(const RgTensor *tensor, int sample, int y, int x)
{
    return (sample * tensor->height + y) * tensor->width + x;
}

/* The input pixel at the top left of an output pixel's window. It may lie in the padding. */
RG_INLINE RgSpot rg_window(const RgOp *op, int pixel)
{
    const RgSpot out = rg_spot(&op->out, pixel);
    const RgSpot corner = {out.sample, out.y * op->stride - op->pad, out.x * op->stride - op->pad};
    return corner;
}

/* The number of a pixel in a window, or -1 in the padding. */
RG_INLINE int rg_tap(const RgOp *op, RgSpot window, int row, int column)
{
    const int y = window.y + row, x = window.x + column;
    const bool inside =
        (unsigned)y < (unsigned)op->in[0].height && (unsigned)x < (unsigned)op->in[0].width;
    return inside ? rg_pixel_number(&op->in[0], window.sample, y, x) : -1;
}

/* Whether a convolution's input is its matrix of patches already. */
RG_INLINE bool rg_conv_is_pointwise(const RgOp *op)
{
    return op->size == 1 ? op->stride == 1
                         : op->size == op->in[0].width && rg_pixels(&op->out) == 1 && !op->pad;
}

/* Whether an operation is a matrix product and nothing more. */
RG_INLINE bool rg_is_bare_product(const RgOp *op)
{
    return op->kind == RG_OP_CONV && op->bias == RG_ABSENT;
}
