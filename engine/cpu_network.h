/* Runs a graph on the CPU, in the calling thread alone. */
#pragma once

#include "graph.h"
#include "kernels/cpu.h"

typedef struct {
    const RgGraph *graph;
    const RgKernels *kernels;
    RgMemory memory;
    float *patches; /* a convolution's input, one row per output pixel */
} RgCpuNetwork;

/* The graph and the weights are borrowed. */
RgCpuNetwork *rg_cpu_network_new(const RgGraph *graph, float *weights, int batch);
void rg_cpu_network_free(RgCpuNetwork *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgCpuNetwork, rg_cpu_network_free)

void rg_cpu_network_forward(RgCpuNetwork *network);

/* Does the tasks from `first` up to `end` of one operation of a picture network. `patches` has room
 * for that many. */
void rg_cpu_picture_step(const RgOp *op, const RgMemory *memory, int first, int end,
                         float *patches);

/* Whether a convolution's input is its matrix of patches already. */
bool rg_conv_is_pointwise(const RgOp *op);
const float *rg_cpu_network_patches(RgCpuNetwork *network, const RgOp *op);
