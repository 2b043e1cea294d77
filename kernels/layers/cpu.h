/* The layers' kernels on the CPU. cpu_tmpl.c is built once per instruction set. */
#pragma once

#include "../op.h"

/* A row-major matrix, as it lies or transposed. */
typedef struct {
    const float *values;
    bool transposed;
} RgMatrix;

typedef struct {
    /* Stores a b in `product`, or adds it. a is rows x depth, and b is depth x columns. */
    void (*multiply)(float *product, bool add, RgMatrix a, RgMatrix b, int rows, int columns,
                     int depth);
} RgLayerKernels;

/* The name of one instruction set's table. */
#define RG_LAYER_KERNELS_(target) rg_layer_kernels_##target
#define RG_LAYER_KERNELS(target) RG_LAYER_KERNELS_(target)
