#include "engine/cpu/floats.h"
#include "engine/executor.h"
#include "kernels/cpu.h"
#include "learner.h"

typedef struct {
    Learner base;
    RgExecutor *executor;
    const RgLayerKernels *kernels;
    RgMemory grads;
    float *room; /* for a strip of patches, and then for their gradients */
} CpuLearner;

static gboolean forward(Learner *base, GError **error)
{
    RgExecutor *executor = ((CpuLearner *)base)->executor;
    return executor->run(executor, NULL, 1, error);
}

static void products_backward(const CpuLearner *self, const RgOp *op, int first, int end)
{
    const RgMemory *memory = &self->executor->memory;
    const int patch = rg_patch_size(op);
    const float *grad = rg_pixel(&self->grads, &op->out, first);

    self->kernels->multiply(
        self->grads.weights + op->weight, true, (RgMatrix){grad, true},
        (RgMatrix){self->kernels->patches(op, memory, first, end, self->room), false},
        op->out.channels, patch, end - first);
    if (!op->in[0].id) /* the graph's input needs no gradient */
        return;

    const bool direct = rg_conv_is_pointwise(op);
    float *in_grad = rg_pixel(&self->grads, &op->in[0], 0);
    self->kernels->multiply(
        direct ? in_grad + (ptrdiff_t)first * patch : self->room, direct, (RgMatrix){grad, false},
        (RgMatrix){memory->weights + op->weight, false}, end - first, patch, op->out.channels);
    if (!direct)
        rg_scatter_patches(op, &self->grads, first, end, self->room);
}

static gboolean backward(Learner *base, float *weight_grads, G_GNUC_UNUSED GError **error)
{
    CpuLearner *self = (CpuLearner *)base;
    const RgGraph *graph = self->executor->graph;

    self->grads.weights = weight_grads;
    memset(self->grads.values, 0, (size_t)(base->output_grad - self->grads.values) * sizeof(float));
    for (guint i = graph->ops->len; i-- > graph->frozen_ops;) {
        const RgOp *op = rg_graph_op(graph, i);
        const int pixels = base->batch * rg_pixels(&op->out);

        for (int first = 0; first < pixels; first += RG_STRIP) {
            const int end = MIN(first + RG_STRIP, pixels);
            if (!rg_is_bare_product(op))
                rg_backward_cpu(op, &self->executor->memory, &self->grads, first, end);
            if (op->kind == RG_OP_CONV)
                products_backward(self, op, first, end);
        }
    }
    return TRUE;
}

static void learner_free(Learner *base)
{
    CpuLearner *self = (CpuLearner *)base;

    rg_executor_free(self->executor);
    g_aligned_free(self->grads.values);
    g_aligned_free(self->room);
    g_free(self);
}

Learner *cpu_learner_new(const RgGraph *graph, float *weights, int batch, GError **error)
{
    RgExecutor *executor = rg_cpu_executor_new_batched(graph, weights, batch, error);
    if (!executor)
        return NULL;
    const RgMemory grads = {rg_floats_new((gsize)graph->values * (gsize)batch), NULL, batch};
    CpuLearner *self = g_new(CpuLearner, 1);

    *self = (CpuLearner){{batch, rg_pixel(&executor->memory, &graph->input, 0),
                          rg_pixel(&executor->memory, &graph->output, 0),
                          rg_pixel(&grads, &graph->output, 0), forward, backward, learner_free},
                         executor,
                         rg_kernels()->layers,
                         grads,
                         rg_floats_new(RG_STRIP * (gsize)graph->largest_patch)};
    memset(self->base.input, 0, (gsize)batch * rg_tensor_bytes(&graph->input));
    return &self->base;
}
