#include "engine/cpu_network.h"
#include "engine/model.h"
#include "kernels/backward_cpu.h"
#include "learner.h"

typedef struct {
    Learner base;
    RgCpuNetwork *network;
    RgMemory grads;
} CpuLearner;

static gboolean forward(Learner *base, G_GNUC_UNUSED GError **error)
{
    rg_cpu_network_forward(((CpuLearner *)base)->network);
    return TRUE;
}

static void products_backward(CpuLearner *self, const RgOp *op)
{
    RgCpuNetwork *network = self->network;
    const int pixels = self->base.batch * rg_pixels(&op->out), patch = rg_patch_size(op);
    const float *grad = rg_pixel(&self->grads, &op->out, 0);

    rg_kernels()->layers->multiply(self->grads.weights + op->weight, true, (RgMatrix){grad, true},
                                   (RgMatrix){rg_cpu_network_patches(network, op), false},
                                   op->out.channels, patch, pixels);
    if (op->in[0].offset == network->graph->input.offset)
        return;

    const bool direct = rg_conv_is_pointwise(op);
    rg_kernels()->layers->multiply(
        direct ? rg_pixel(&self->grads, &op->in[0], 0) : network->patches, direct,
        (RgMatrix){grad, false}, (RgMatrix){network->memory.weights + op->weight, false}, pixels,
        patch, op->out.channels);
    if (!direct)
        rg_scatter_patches(op, &self->grads, network->patches);
}

static gboolean backward(Learner *base, float *weight_grads, G_GNUC_UNUSED GError **error)
{
    CpuLearner *self = (CpuLearner *)base;
    const RgGraph *graph = self->network->graph;

    self->grads.weights = weight_grads;
    memset(self->grads.values, 0, (size_t)(base->output_grad - self->grads.values) * sizeof(float));
    for (guint i = graph->ops->len; i-- > graph->frozen_ops;) {
        const RgOp *op = rg_graph_op(graph, i);
        rg_backward_cpu(op, &self->network->memory, &self->grads);
        if (op->kind == RG_OP_CONV)
            products_backward(self, op);
    }
    return TRUE;
}

static void learner_free(Learner *base)
{
    CpuLearner *self = (CpuLearner *)base;

    rg_cpu_network_free(self->network);
    g_aligned_free(self->grads.values);
    g_free(self);
}

Learner *cpu_learner_new(const RgGraph *graph, float *weights, int batch,
                         G_GNUC_UNUSED GError **error)
{
    CpuLearner *self = g_new(CpuLearner, 1);

    self->network = rg_cpu_network_new(graph, weights, batch);
    self->grads = (RgMemory){rg_floats_new((gsize)graph->values * (gsize)batch), NULL, batch};
    self->base = (Learner){batch,
                           rg_pixel(&self->network->memory, &graph->input, 0),
                           rg_pixel(&self->network->memory, &graph->output, 0),
                           rg_pixel(&self->grads, &graph->output, 0),
                           forward,
                           backward,
                           learner_free};
    return &self->base;
}
