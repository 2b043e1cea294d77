/* The layers' kernels on the CPU. cpu_tmpl.c is built once per instruction set. */
#pragma once

#include "op.h"

/* A row-major matrix, as it lies or transposed. */
typedef struct {
    const float *values;
    bool transposed;
} RgMatrix;

typedef struct {
    /* Stores a b in `product`, or adds it. a is rows x depth, and b is depth x columns. */
    void (*multiply)(float *product, bool add, RgMatrix a, RgMatrix b, int rows, int columns,
                     int depth);
    /* A convolution's input as a matrix, with a row for each output pixel from `first` up to `end`.
     * It is laid out in `room`, unless the tensor is that matrix already. */
    const float *(*patches)(const RgOp *op, const RgMemory *memory, int first, int end,
                            float *room);
    /* Does an operation's tasks from `first` up to `end`. */
    void (*forward)(const RgOp *op, const RgMemory *memory, int first, int end, float *room);
} RgLayerKernels;

/* In backward.c: an operation's backward pass, less any matrix products, for a range of pixels. */
void rg_backward_cpu(const RgOp *op, const RgMemory *memory, const RgMemory *grads, int first,
                     int end);
/* The reverse of `patches`: adds each row to the gradients of the pixels that it came from. */
void rg_scatter_patches(const RgOp *op, const RgMemory *grads, int first, int end,
                        const float *patches);

/* The name of one instruction set's table. */
#define RG_LAYER_KERNELS_(target) rg_layer_kernels_##target
#define RG_LAYER_KERNELS(target) RG_LAYER_KERNELS_(target)
