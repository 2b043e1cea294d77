/* Convolutions on cuDNN. */
#include "convolutions.h"

#include <cudnn.h>

enum {
    MOST_WORKSPACE = 256 << 20, /* bytes; some algorithms would take gigabytes for a frame */
    /* A ranking may list each algorithm twice: with tensor cores, and without. */
    MOST_RANKED = 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT,
};

typedef struct {
    cudnnTensorDescriptor_t in, out;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t convolution;
    cudnnConvolutionFwdAlgo_t forward;
    cudnnConvolutionBwdFilterAlgo_t weight_grads;
    cudnnConvolutionBwdDataAlgo_t input_grads;
} Layer;

typedef struct {
    RgConvolutions base;
    const RgGraph *graph;
    RgPrecision precision;
    cudnnHandle_t handle;
    void *workspace;
    size_t workspace_size;
    Layer *layers; /* by the operation's number */
} Cudnn;

static gboolean check(cudnnStatus_t status, const char *call, GError **error)
{
    if (status != CUDNN_STATUS_SUCCESS)
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA, "cuDNN failed: %s (%s)",
                    cudnnGetErrorString(status), call);
    return status == CUDNN_STATUS_SUCCESS;
}

#define CUDNN(function, ...) check(function(__VA_ARGS__), #function, error)

static gboolean describe_tensor(cudnnTensorDescriptor_t *descriptor, const RgTensor *tensor,
                                int batch, cudnnDataType_t type, GError **error)
{
    return CUDNN(cudnnCreateTensorDescriptor, descriptor) &&
           CUDNN(cudnnSetTensor4dDescriptor, *descriptor, CUDNN_TENSOR_NHWC, type, batch,
                 tensor->channels, tensor->height, tensor->width);
}

static gboolean describe(Layer *layer, const RgOp *op, int batch, RgPrecision precision,
                         GError **error)
{
    const cudnnDataType_t type = precision == RG_FP16 ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;

    return describe_tensor(&layer->in, &op->in[0], batch, type, error) &&
           describe_tensor(&layer->out, &op->out, batch, type, error) &&
           CUDNN(cudnnCreateFilterDescriptor, &layer->filter) &&
           CUDNN(cudnnSetFilter4dDescriptor, layer->filter, type, CUDNN_TENSOR_NHWC,
                 op->out.channels, op->in[0].channels, op->size, op->size) &&
           CUDNN(cudnnCreateConvolutionDescriptor, &layer->convolution) &&
           CUDNN(cudnnSetConvolution2dDescriptor, layer->convolution, op->pad, op->pad, op->stride,
                 op->stride, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT) &&
           CUDNN(cudnnSetConvolutionMathType, layer->convolution,
                 precision == RG_FP32 ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH);
}

static bool allows_math(const Cudnn *self, cudnnMathType_t math)
{
    return self->precision != RG_FP32 || math == CUDNN_DEFAULT_MATH || math == CUDNN_FMA_MATH;
}

/* Defines a function that takes the first usable algorithm of cuDNN's ranking for one pass. The
 * ranking includes algorithms that cannot run, and its workspace sizes may be for another math type
 * than the layer's. cuDNN's types and its order of descriptors differ from pass to pass. */
#define DEFINE_CHOICE(pass, Pass, Ranked, ...)                                                     \
    static gboolean choose_##pass(Cudnn *self, Layer *layer, GError **error)                       \
    {                                                                                              \
        Ranked ranked[MOST_RANKED];                                                                \
        size_t size = 0;                                                                           \
        int count = 0;                                                                             \
                                                                                                   \
        if (!CUDNN(cudnnGetConvolution##Pass##Algorithm_v7, self->handle, __VA_ARGS__,             \
                   MOST_RANKED, &count, ranked))                                                   \
            return FALSE;                                                                          \
        for (int i = 0; i < count; i++) {                                                          \
            layer->pass = ranked[i].algo;                                                          \
            if (ranked[i].status == CUDNN_STATUS_SUCCESS &&                                        \
                allows_math(self, ranked[i].mathType) &&                                           \
                cudnnGetConvolution##Pass##WorkspaceSize(self->handle, __VA_ARGS__, layer->pass,   \
                                                         &size) == CUDNN_STATUS_SUCCESS &&         \
                size <= MOST_WORKSPACE) {                                                          \
                self->workspace_size = MAX(self->workspace_size, size);                            \
                return TRUE;                                                                       \
            }                                                                                      \
        }                                                                                          \
        return check(CUDNN_STATUS_NOT_SUPPORTED, "no usable " #Pass " algorithm", error);          \
    }

DEFINE_CHOICE(forward, Forward, cudnnConvolutionFwdAlgoPerf_t, layer->in, layer->filter,
              layer->convolution, layer->out)
DEFINE_CHOICE(weight_grads, BackwardFilter, cudnnConvolutionBwdFilterAlgoPerf_t, layer->in,
              layer->out, layer->convolution, layer->filter)
DEFINE_CHOICE(input_grads, BackwardData, cudnnConvolutionBwdDataAlgoPerf_t, layer->filter,
              layer->out, layer->convolution, layer->in)

static gboolean forward(RgConvolutions *base, guint index, const RgMemory *memory, CUstream stream,
                        GError **error)
{
    const Cudnn *self = (Cudnn *)base;
    const Layer *layer = &self->layers[index];
    const RgOp *op = rg_graph_op(self->graph, index);
    const ptrdiff_t bytes = self->precision == RG_FP16 ? 2 : 4, per_offset = bytes * memory->batch;
    char *values = (char *)memory->values;
    const float one = 1, zero = 0;

    return CUDNN(cudnnSetStream, self->handle, stream) &&
           CUDNN(cudnnConvolutionForward, self->handle, &one, layer->in,
                 values + op->in[0].offset * per_offset, layer->filter,
                 (char *)memory->weights + op->weight * bytes, layer->convolution, layer->forward,
                 self->workspace, self->workspace_size, &zero, layer->out,
                 values + op->out.offset * per_offset);
}

static gboolean backward(RgConvolutions *base, guint index, const RgMemory *memory,
                         const RgMemory *grads, CUstream stream, GError **error)
{
    const Cudnn *self = (Cudnn *)base;
    const Layer *layer = &self->layers[index];
    const RgOp *op = rg_graph_op(self->graph, index);
    const float *grad = rg_pixel(grads, &op->out, 0), one = 1;

    return CUDNN(cudnnSetStream, self->handle, stream) &&
           CUDNN(cudnnConvolutionBackwardFilter, self->handle, &one, layer->in,
                 rg_pixel(memory, &op->in[0], 0), layer->out, grad, layer->convolution,
                 layer->weight_grads, self->workspace, self->workspace_size, &one, layer->filter,
                 grads->weights + op->weight) &&
           (!op->in[0].id ||
            CUDNN(cudnnConvolutionBackwardData, self->handle, &one, layer->filter,
                  memory->weights + op->weight, layer->out, grad, layer->convolution,
                  layer->input_grads, self->workspace, self->workspace_size, &one, layer->in,
                  rg_pixel(grads, &op->in[0], 0)));
}

static void convolutions_free(RgConvolutions *base)
{
    Cudnn *self = (Cudnn *)base;

    for (Layer *layer = self->layers; layer < self->layers + self->graph->ops->len; layer++) {
        g_clear_pointer(&layer->in, cudnnDestroyTensorDescriptor);
        g_clear_pointer(&layer->out, cudnnDestroyTensorDescriptor);
        g_clear_pointer(&layer->filter, cudnnDestroyFilterDescriptor);
        g_clear_pointer(&layer->convolution, cudnnDestroyConvolutionDescriptor);
    }
    g_clear_pointer(&self->handle, cudnnDestroy);
    cuMemFree(rg_address(self->workspace));
    g_free(self->layers);
    g_free(self);
}

RgConvolutions *rg_cudnn_convolutions_new(const RgGraph *graph, int batch, RgPrecision precision,
                                          bool training, GError **error)
{
    Cudnn *self = g_new(Cudnn, 1);

    *self = (Cudnn){{forward, backward, convolutions_free}, graph, precision};
    self->layers = g_new0(Layer, graph->ops->len);
    gboolean fine = CUDNN(cudnnCreate, &self->handle);
    for (guint i = 0; fine && i < graph->ops->len; i++) {
        Layer *layer = &self->layers[i];
        if (rg_graph_op(graph, i)->kind == RG_OP_CONV)
            fine = describe(layer, rg_graph_op(graph, i), batch, precision, error) &&
                   choose_forward(self, layer, error) &&
                   (!training || (choose_weight_grads(self, layer, error) &&
                                  choose_input_grads(self, layer, error)));
    }
    if (fine &&
        (!self->workspace_size || rg_device_alloc(&self->workspace, self->workspace_size, error)))
        return &self->base;
    convolutions_free(&self->base);
    return NULL;
}
