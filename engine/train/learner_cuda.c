/* Each pass is one CUDA graph, with its copies from and to pinned memory. */
#include "engine/cuda/network.h"
#include "learner.h"

#include <string.h>

alignas(16) static const unsigned char backward_fatbin[] = {
#embed "backward.fatbin"
};

typedef struct {
    Learner base;
    const RgGraph *graph;
    const float *weights;
    RgContext context;
    CUmodule backward_module;
    CUfunction backward[RG_OP_KINDS];
    RgCudaNetwork *network;
    RgMemory grads;
    float *staging; /* pinned: the weights on their way up, then their gradients on the way down */
    CUstream stream;
    CUgraphExec forward_pass, backward_pass;
} CudaLearner;

static gsize tensor_bytes(const CudaLearner *self, const RgTensor *tensor)
{
    return (gsize)self->base.batch * rg_tensor_bytes(tensor);
}

static gsize weight_bytes(const CudaLearner *self)
{
    return (gsize)self->graph->weights * sizeof(float);
}

static gboolean copy(void *to, const void *from, gsize bytes, CUstream stream, GError **error)
{
    return CU(cuMemcpyAsync, rg_address(to), rg_address(from), bytes, stream);
}

static gboolean enqueue_forward(CudaLearner *self, CUstream stream, GError **error)
{
    const RgTensor *input = &self->graph->input, *output = &self->graph->output;
    const RgMemory *memory = &self->network->memory;

    return copy(memory->weights, self->staging, weight_bytes(self), stream, error) &&
           copy(rg_pixel(memory, input, 0), self->base.input, tensor_bytes(self, input), stream,
                error) &&
           rg_cuda_network_forward(self->network, stream, error) &&
           copy(self->base.output, rg_pixel(memory, output, 0), tensor_bytes(self, output), stream,
                error);
}

/* The passes that share out single channels get a thread for each, so that the atomic additions of
 * a warp go to neighbouring addresses. */
static int backward_team(const RgOp *op)
{
    if (op->kind == RG_OP_NORM)
        return MIN(op->out.channels, RG_WARP_THREADS);
    return op->kind == RG_OP_CONV || op->kind == RG_OP_MULTIPLY || op->kind == RG_OP_POOL ||
                   op->kind == RG_OP_LOOK_UP
               ? op->out.channels
               : rg_vector_team(op);
}

static gboolean launch_backward(CudaLearner *self, guint index, CUstream stream, GError **error)
{
    RgConvolutions *convolutions = self->network->convolutions;
    RgMemory *memory = &self->network->memory;
    RgOp op = *rg_graph_op(self->graph, index);
    int pixels = self->base.batch * rg_pixels(&op.out);

    return (rg_is_bare_product(&op) ||
            RG_LAUNCH_TEAMS(self->backward[op.kind], pixels, backward_team(&op), stream, &op,
                            memory, &self->grads, &pixels)) &&
           (op.kind != RG_OP_CONV ||
            convolutions->backward(convolutions, index, memory, &self->grads, stream, error));
}

static gboolean enqueue_backward(CudaLearner *self, CUstream stream, GError **error)
{
    const RgGraph *graph = self->graph;
    const gsize values = (gsize)graph->values * (gsize)self->base.batch;
    gboolean fine =
        CU(cuMemsetD32Async, rg_address(self->grads.values), 0, values, stream) &&
        CU(cuMemsetD32Async, rg_address(self->grads.weights), 0, (gsize)graph->weights, stream) &&
        copy(rg_pixel(&self->grads, &graph->output, 0), self->base.output_grad,
             tensor_bytes(self, &graph->output), stream, error);

    for (guint i = graph->ops->len; fine && i-- > graph->frozen_ops;)
        fine = launch_backward(self, i, stream, error);
    return fine && copy(self->staging, self->grads.weights, weight_bytes(self), stream, error);
}

static gboolean run_pass(CudaLearner *self, CUgraphExec pass, GError **error)
{
    RG_IN_CONTEXT(&self->context);
    return CU(cuGraphLaunch, pass, self->stream) && CU(cuStreamSynchronize, self->stream);
}

static gboolean forward(Learner *base, GError **error)
{
    CudaLearner *self = (CudaLearner *)base;

    memcpy(self->staging, self->weights, weight_bytes(self));
    return run_pass(self, self->forward_pass, error);
}

static gboolean backward(Learner *base, float *weight_grads, GError **error)
{
    CudaLearner *self = (CudaLearner *)base;

    if (!run_pass(self, self->backward_pass, error))
        return FALSE;
    for (int i = 0; i < self->graph->weights; i++)
        weight_grads[i] += self->staging[i];
    return TRUE;
}

typedef gboolean Enqueue(CudaLearner *self, CUstream stream, GError **error);

/* A capture is safe here, as no other thread of the trainer uses the GPU. */
static gboolean capture(CudaLearner *self, Enqueue *enqueue, CUgraphExec *pass, GError **error)
{
    CUgraph graph = NULL;

    /* cuDNN loads its parts when it first runs, which it cannot do during a capture. */
    if (!enqueue(self, self->stream, error) || !CU(cuStreamSynchronize, self->stream) ||
        !CU(cuStreamBeginCapture, self->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
        return FALSE;
    const gboolean enqueued = enqueue(self, self->stream, error);
    const CUresult ended = cuStreamEndCapture(self->stream, &graph);
    const gboolean captured = enqueued && rg_cuda_check(ended, "cuStreamEndCapture", error) &&
                              CU(cuGraphInstantiateWithFlags, pass, graph, 0);

    g_clear_pointer(&graph, cuGraphDestroy);
    return captured;
}

static gboolean allocate(CudaLearner *self, GError **error)
{
    const RgGraph *graph = self->graph;

    return rg_op_kernels_load(&self->backward_module, backward_fatbin, "backward", self->backward,
                              error) &&
           rg_device_alloc(&self->grads.weights, weight_bytes(self), error) &&
           rg_device_alloc(&self->grads.values,
                           (gsize)graph->values * (gsize)self->base.batch * sizeof(float), error) &&
           rg_pinned_alloc(&self->staging, weight_bytes(self), error) &&
           rg_pinned_alloc(&self->base.input, tensor_bytes(self, &graph->input), error) &&
           rg_pinned_alloc(&self->base.output, tensor_bytes(self, &graph->output), error) &&
           rg_pinned_alloc(&self->base.output_grad, tensor_bytes(self, &graph->output), error) &&
           CU(cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING);
}

static gboolean prepare(CudaLearner *self, GError **error)
{
    RG_IN_CONTEXT(&self->context);

    self->network = rg_cuda_network_new(self->graph, self->weights, self->base.batch,
                                        rg_precision(RG_TF32), true, error);
    return self->network && allocate(self, error) &&
           capture(self, enqueue_forward, &self->forward_pass, error) &&
           capture(self, enqueue_backward, &self->backward_pass, error);
}

static void release(CudaLearner *self)
{
    float *pinned[] = {self->staging, self->base.input, self->base.output, self->base.output_grad};
    RG_IN_CONTEXT(&self->context);

    g_clear_pointer(&self->forward_pass, cuGraphExecDestroy);
    g_clear_pointer(&self->backward_pass, cuGraphExecDestroy);
    g_clear_pointer(&self->stream, cuStreamDestroy);
    g_clear_pointer(&self->network, rg_cuda_network_free);
    g_clear_pointer(&self->backward_module, cuModuleUnload);
    for (gsize i = 0; i < G_N_ELEMENTS(pinned); i++)
        g_clear_pointer(&pinned[i], cuMemFreeHost);
    cuMemFree(rg_address(self->grads.weights));
    cuMemFree(rg_address(self->grads.values));
}

static void learner_free(Learner *base)
{
    CudaLearner *self = (CudaLearner *)base;

    release(self);
    rg_context_close(&self->context);
    g_free(self);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is LearnerNew */
Learner *cuda_learner_new(const RgGraph *graph, float *weights, int batch, GError **error)
{
    CudaLearner *self = g_new0(CudaLearner, 1);

    self->base = (Learner){batch, .forward = forward, .backward = backward, .free = learner_free};
    self->graph = graph;
    self->weights = weights;
    self->grads.batch = batch;
    if (rg_context_open(&self->context, &(RegradeOptions){0}, error) && prepare(self, error))
        return &self->base;
    learner_free(&self->base);
    return NULL;
}
