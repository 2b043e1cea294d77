/* Each pass is one CUDA graph, with its copies from and to pinned memory. */
#include "engine/cuda/network.h"
#include "engine/cuda/picture.h"
#include "engine/embed.h"
#include "fatbins-stamp.h"
#include "kernels/picture/forward.h"
#include "learner.h"

#include <string.h>

RG_EMBED(rg_backward_fatbin, RG_FATBINS "/backward.fatbin");

typedef struct {
    cudnnConvolutionBwdFilterAlgo_t weights;
    cudnnConvolutionBwdDataAlgo_t input;
} Algorithms;

typedef struct {
    Learner base;
    const RgGraph *graph;
    const float *weights;
    RgContext context;
    RgNetworkKernels kernels;
    CUmodule backward_module;
    CUfunction backward, picture_backward;
    RgCudaNetwork *network; /* or else */
    RgCudaPicture *picture;
    RgMemory memory;              /* that one's */
    RgConvolutions *convolutions; /* likewise */
    Algorithms *algorithms;       /* by the operation's number */
    float *device_weights;
    RgMemory grads;
    float *parcel; /* pinned: the weights on their way up, then their gradients on the way down */
    CUstream stream;
    CUgraphExec forward_pass, backward_pass;
} CudaLearner;

static gsize tensor_bytes(const CudaLearner *self, const RgTensor *tensor)
{
    return (gsize)self->base.batch * (gsize)rg_pixels(tensor) * (gsize)tensor->channels *
           sizeof(float);
}

static gsize weight_bytes(const CudaLearner *self)
{
    return (gsize)self->graph->weights * sizeof(float);
}

static gboolean copy(void *to, const void *from, gsize bytes, CUstream stream, GError **error)
{
    return CU(cuMemcpyAsync, rg_address(to), rg_address(from), bytes, stream);
}

static gboolean enqueue_forward(void *data, CUstream stream, GError **error)
{
    CudaLearner *self = data;
    const RgTensor *input = &self->graph->input, *output = &self->graph->output;
    const RgMemory *memory = &self->memory;

    return copy(memory->weights, self->parcel, weight_bytes(self), stream, error) &&
           copy(rg_pixel(memory, input, 0), self->base.input, tensor_bytes(self, input), stream,
                error) &&
           (self->picture ? rg_cuda_picture_forward(self->picture, stream, error)
                          : rg_cuda_network_forward(self->network, stream, error)) &&
           copy(self->base.output, rg_pixel(memory, output, 0), tensor_bytes(self, output), stream,
                error);
}

static gboolean products_backward(CudaLearner *self, guint index, CUstream stream, GError **error)
{
    const RgConvolutions *all = self->convolutions;
    const RgConvolution *conv = &all->of_op[index];
    const RgMemory *memory = &self->memory;
    const RgOp *op = rg_graph_op(self->graph, index);
    const float *grad = rg_pixel(&self->grads, &op->out, 0), one = 1;

    return CUDNN(cudnnSetStream, all->handle, stream) &&
           CUDNN(cudnnConvolutionBackwardFilter, all->handle, &one, conv->in,
                 rg_pixel(memory, &op->in[0], 0), conv->out, grad, conv->convolution,
                 self->algorithms[index].weights, all->workspace, all->workspace_size, &one,
                 conv->filter, self->grads.weights + op->weight) &&
           (op->in[0].offset == self->graph->input.offset ||
            CUDNN(cudnnConvolutionBackwardData, all->handle, &one, conv->filter,
                  memory->weights + op->weight, conv->out, grad, conv->convolution,
                  self->algorithms[index].input, all->workspace, all->workspace_size, &one,
                  conv->in, rg_pixel(&self->grads, &op->in[0], 0)));
}

static gboolean launch_backward(CudaLearner *self, RgOp op, CUstream stream, GError **error)
{
    int pixels = self->base.batch * rg_pixels(&op.out);

    if (rg_is_picture_op(&op))
        return RG_LAUNCH_TEAMS(self->picture_backward, pixels, op.out.channels, stream, &op,
                               &self->memory, &self->grads, &pixels);
    return rg_is_bare_product(&op) || RG_LAUNCH(self->backward, pixels, rg_op_threads(&op), stream,
                                                &op, &self->memory, &self->grads);
}

static gboolean enqueue_backward(void *data, CUstream stream, GError **error)
{
    CudaLearner *self = data;
    const RgGraph *graph = self->graph;
    const gsize values = (gsize)graph->values * (gsize)self->base.batch;
    gboolean fine =
        CU(cuMemsetD32Async, rg_address(self->grads.values), 0, values, stream) &&
        CU(cuMemsetD32Async, rg_address(self->grads.weights), 0, (gsize)graph->weights, stream) &&
        copy(rg_pixel(&self->grads, &graph->output, 0), self->base.output_grad,
             tensor_bytes(self, &graph->output), stream, error);

    for (guint i = graph->ops->len; fine && i-- > graph->frozen_ops;) {
        const RgOp *op = rg_graph_op(graph, i);
        fine = launch_backward(self, *op, stream, error) &&
               (op->kind != RG_OP_CONV || products_backward(self, i, stream, error));
    }
    return fine && copy(self->parcel, self->grads.weights, weight_bytes(self), stream, error);
}

static gboolean run_pass(CudaLearner *self, CUgraphExec pass, GError **error)
{
    RG_IN_CONTEXT(&self->context);
    return CU(cuGraphLaunch, pass, self->stream) && CU(cuStreamSynchronize, self->stream);
}

static gboolean forward(Learner *base, GError **error)
{
    CudaLearner *self = (CudaLearner *)base;

    memcpy(self->parcel, self->weights, weight_bytes(self));
    return run_pass(self, self->forward_pass, error);
}

static gboolean backward(Learner *base, float *weight_grads, GError **error)
{
    CudaLearner *self = (CudaLearner *)base;

    if (!run_pass(self, self->backward_pass, error))
        return FALSE;
    for (int i = 0; i < self->graph->weights; i++)
        weight_grads[i] += self->parcel[i];
    return TRUE;
}

static gboolean choose_algorithms(RgConvolutions *all, const RgConvolution *conv,
                                  Algorithms *chosen, GError **error)
{
    cudnnConvolutionBwdFilterAlgoPerf_t for_weights[CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT];
    cudnnConvolutionBwdDataAlgoPerf_t for_input[CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT];
    int counts[2] = {0, 0};
    size_t sizes[2] = {0, 0};

    if (!CUDNN(cudnnGetConvolutionBackwardFilterAlgorithm_v7, all->handle, conv->in, conv->out,
               conv->convolution, conv->filter, G_N_ELEMENTS(for_weights), &counts[0],
               for_weights) ||
        !CUDNN(cudnnGetConvolutionBackwardDataAlgorithm_v7, all->handle, conv->filter, conv->out,
               conv->convolution, conv->in, G_N_ELEMENTS(for_input), &counts[1], for_input))
        return FALSE;
    RG_FIRST_WORKING(chosen->weights, for_weights, counts[0], sizes[0],
                     cudnnGetConvolutionBackwardFilterWorkspaceSize(
                         all->handle, conv->in, conv->out, conv->convolution, conv->filter,
                         chosen->weights, &sizes[0]))
    RG_FIRST_WORKING(chosen->input, for_input, counts[1], sizes[1],
                     cudnnGetConvolutionBackwardDataWorkspaceSize(
                         all->handle, conv->filter, conv->out, conv->convolution, conv->in,
                         chosen->input, &sizes[1]))
    return rg_convolutions_reserve(all, MAX(sizes[0], sizes[1]), error);
}

static gboolean allocate(CudaLearner *self, GError **error)
{
    const RgGraph *graph = self->graph;

    return (graph->of_pictures || rg_network_kernels_load(&self->kernels, error)) &&
           rg_kernel_load(&self->backward_module, rg_backward_fatbin, "backward", &self->backward,
                          error) &&
           rg_kernel_load(&self->backward_module, rg_backward_fatbin, "picture_backward",
                          &self->picture_backward, error) &&
           rg_device_alloc(&self->device_weights, weight_bytes(self), error) &&
           rg_device_alloc(&self->grads.weights, weight_bytes(self), error) &&
           rg_device_alloc(&self->grads.values,
                           (gsize)graph->values * (gsize)self->base.batch * sizeof(float), error) &&
           rg_pinned_alloc(&self->parcel, weight_bytes(self), error) &&
           rg_pinned_alloc(&self->base.input, tensor_bytes(self, &graph->input), error) &&
           rg_pinned_alloc(&self->base.output, tensor_bytes(self, &graph->output), error) &&
           rg_pinned_alloc(&self->base.output_grad, tensor_bytes(self, &graph->output), error) &&
           CU(cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING);
}

static gboolean prepare(CudaLearner *self, GError **error)
{
    RG_IN_CONTEXT(&self->context);

    if (!allocate(self, error))
        return FALSE;
    if (self->graph->of_pictures)
        self->picture = rg_cuda_picture_new(self->graph, self->device_weights, self->base.batch,
                                            rg_precision(RG_TF32), error);
    else
        self->network = rg_cuda_network_new(self->graph, &self->kernels, self->device_weights,
                                            self->base.batch, true, error);
    if (!self->network && !self->picture)
        return FALSE;
    self->memory = self->picture ? self->picture->memory : self->network->memory;
    RgConvolutions *all = self->convolutions =
        self->picture ? self->picture->convolutions : self->network->convolutions;
    for (guint i = 0; i < all->count; i++)
        if (all->of_op[i].convolution &&
            !choose_algorithms(all, &all->of_op[i], &self->algorithms[i], error))
            return FALSE;
    /* cuDNN must have run once before it is recorded. */
    if (!enqueue_backward(self, self->stream, error) || !CU(cuStreamSynchronize, self->stream))
        return FALSE;
    self->forward_pass = rg_graph_record(enqueue_forward, self, error);
    self->backward_pass =
        self->forward_pass ? rg_graph_record(enqueue_backward, self, error) : NULL;
    return self->backward_pass != NULL;
}

static void release(CudaLearner *self)
{
    float *pinned[] = {self->parcel, self->base.input, self->base.output, self->base.output_grad};
    float *on_device[] = {self->device_weights, self->grads.weights, self->grads.values};
    RG_IN_CONTEXT(&self->context);

    g_clear_pointer(&self->forward_pass, cuGraphExecDestroy);
    g_clear_pointer(&self->backward_pass, cuGraphExecDestroy);
    g_clear_pointer(&self->stream, cuStreamDestroy);
    g_clear_pointer(&self->network, rg_cuda_network_free);
    g_clear_pointer(&self->picture, rg_cuda_picture_free);
    g_clear_pointer(&self->kernels.module, cuModuleUnload);
    g_clear_pointer(&self->backward_module, cuModuleUnload);
    for (gsize i = 0; i < G_N_ELEMENTS(pinned); i++)
        g_clear_pointer(&pinned[i], cuMemFreeHost);
    for (gsize i = 0; i < G_N_ELEMENTS(on_device); i++)
        cuMemFree(rg_address(on_device[i]));
}

static void learner_free(Learner *base)
{
    CudaLearner *self = (CudaLearner *)base;

    release(self);
    rg_context_close(&self->context);
    g_free(self->algorithms);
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
    self->algorithms = g_new0(Algorithms, graph->ops->len);
    if (rg_context_open(&self->context, &(RegradeOptions){0}, error) && prepare(self, error))
        return &self->base;
    learner_free(&self->base);
    return NULL;
}
