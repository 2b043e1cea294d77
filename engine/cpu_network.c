#include "cpu_network.h"

#include "kernels/picture/cpu.h"
#include "model.h"

bool rg_conv_is_pointwise(const RgOp *op)
{
    return op->size == 1 ? op->stride == 1
                         : op->size == op->in[0].width && rg_pixels(&op->out) == 1 && !op->pad;
}

RgCpuNetwork *rg_cpu_network_new(const RgGraph *graph, float *weights, int batch)
{
    RgCpuNetwork *network = g_new(RgCpuNetwork, 1);
    gsize patches = 0;

    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        if (op->kind == RG_OP_CONV && !rg_conv_is_pointwise(op))
            patches = MAX(patches, (gsize)rg_pixels(&op->out) * (gsize)rg_patch_size(op));
    }
    network->graph = graph;
    network->kernels = rg_kernels();
    network->memory.values = rg_floats_new((gsize)graph->values * (gsize)batch);
    network->memory.weights = weights;
    network->memory.batch = batch;
    network->patches = rg_floats_new(patches * (gsize)batch);
    return network;
}

void rg_cpu_network_free(RgCpuNetwork *network)
{
    g_aligned_free(network->memory.values);
    g_aligned_free(network->patches);
    g_free(network);
}

/* A convolution's input as a matrix, for the output pixels from `first` up to `end`. */
static const float *patches_of(const RgKernels *kernels, const RgOp *op, const RgMemory *memory,
                               int first, int end, float *room)
{
    if (rg_conv_is_pointwise(op))
        return rg_pixel(memory, &op->in[0], 0) + (ptrdiff_t)first * rg_patch_size(op);
    kernels->gather_patches(op, memory, first, end, room);
    return room;
}

const float *rg_cpu_network_patches(RgCpuNetwork *network, const RgOp *op)
{
    const RgMemory *memory = &network->memory;
    return patches_of(network->kernels, op, memory, 0, memory->batch * rg_pixels(&op->out),
                      network->patches);
}

static void multiply_patches(const RgOp *op, const RgMemory *memory, int first, int end,
                             const float *patches)
{
    rg_kernels()->layers->multiply(rg_pixel(memory, &op->out, first), false,
                                   (RgMatrix){patches, false},
                                   (RgMatrix){memory->weights + op->weight, true}, end - first,
                                   op->out.channels, rg_patch_size(op));
}

void rg_cpu_picture_step(const RgOp *op, const RgMemory *memory, int first, int end, float *patches)
{
    if (op->kind == RG_OP_CONV)
        multiply_patches(op, memory, first, end,
                         patches_of(rg_kernels(), op, memory, first, end, patches));
    if (!rg_is_bare_product(op))
        rg_picture_forward(op, memory, first, end);
}

void rg_cpu_network_forward(RgCpuNetwork *network)
{
    const RgMemory *memory = &network->memory;

    for (guint i = 0; i < network->graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(network->graph, i);
        const int tasks = rg_picture_tasks(op, memory->batch);

        if (network->graph->of_pictures) {
            rg_cpu_picture_step(op, memory, 0, tasks, network->patches);
            continue;
        }
        if (op->kind == RG_OP_CONV)
            multiply_patches(op, memory, 0, tasks, rg_cpu_network_patches(network, op));
        network->kernels->forward(op, memory);
    }
}
