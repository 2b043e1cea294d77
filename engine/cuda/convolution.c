#include "convolution.h"

gboolean rg_cudnn_check(cudnnStatus_t status, const char *call, GError **error)
{
    if (status != CUDNN_STATUS_SUCCESS)
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA, "cuDNN failed: %s (%s)",
                    cudnnGetErrorString(status), call);
    return status == CUDNN_STATUS_SUCCESS;
}

RgPrecision rg_precision(RgPrecision usual)
{
    return g_strcmp0(g_getenv("REGRADE_CUDA_PRECISION"), "fp32") ? usual : RG_FP32;
}

static gboolean describe_tensor(cudnnTensorDescriptor_t *descriptor, const RgTensor *tensor,
                                int batch, cudnnDataType_t type, GError **error)
{
    return CUDNN(cudnnCreateTensorDescriptor, descriptor) &&
           CUDNN(cudnnSetTensor4dDescriptor, *descriptor, CUDNN_TENSOR_NHWC, type, batch,
                 tensor->channels, tensor->height, tensor->width);
}

static gboolean describe(RgConvolution *conv, const RgOp *op, int batch, RgPrecision precision,
                         GError **error)
{
    const cudnnDataType_t type = precision == RG_FP16 ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;

    return describe_tensor(&conv->in, &op->in[0], batch, type, error) &&
           describe_tensor(&conv->out, &op->out, batch, type, error) &&
           CUDNN(cudnnCreateFilterDescriptor, &conv->filter) &&
           CUDNN(cudnnSetFilter4dDescriptor, conv->filter, type, CUDNN_TENSOR_NHWC,
                 op->out.channels, op->in[0].channels, op->size, op->size) &&
           CUDNN(cudnnCreateConvolutionDescriptor, &conv->convolution) &&
           CUDNN(cudnnSetConvolution2dDescriptor, conv->convolution, op->pad, op->pad, op->stride,
                 op->stride, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT) &&
           CUDNN(cudnnSetConvolutionMathType, conv->convolution,
                 precision == RG_FP32 ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH);
}

static gboolean choose_algorithm(RgConvolutions *all, RgConvolution *conv, GError **error)
{
    cudnnConvolutionFwdAlgoPerf_t ranked[CUDNN_CONVOLUTION_FWD_ALGO_COUNT];
    size_t size = 0;
    int count = 0;

    if (!CUDNN(cudnnGetConvolutionForwardAlgorithm_v7, all->handle, conv->in, conv->filter,
               conv->convolution, conv->out, G_N_ELEMENTS(ranked), &count, ranked))
        return FALSE;
    RG_FIRST_WORKING(conv->algorithm, ranked, count, size,
                     cudnnGetConvolutionForwardWorkspaceSize(all->handle, conv->in, conv->filter,
                                                             conv->convolution, conv->out,
                                                             conv->algorithm, &size))
    return rg_convolutions_reserve(all, size, error);
}

RgConvolutions *rg_convolutions_new(const RgGraph *graph, int batch, RgPrecision precision,
                                    GError **error)
{
    RgConvolutions *all = g_new0(RgConvolutions, 1);
    gboolean fine = CUDNN(cudnnCreate, &all->handle);

    all->half = precision == RG_FP16;
    all->count = graph->ops->len;
    all->of_op = g_new0(RgConvolution, all->count);
    for (guint i = 0; fine && i < all->count; i++)
        if (rg_graph_op(graph, i)->kind == RG_OP_CONV)
            fine = describe(&all->of_op[i], rg_graph_op(graph, i), batch, precision, error) &&
                   choose_algorithm(all, &all->of_op[i], error);
    if (!fine)
        g_clear_pointer(&all, rg_convolutions_free);
    return all;
}

void rg_convolutions_free(RgConvolutions *all)
{
    for (RgConvolution *conv = all->of_op; conv < all->of_op + all->count; conv++) {
        g_clear_pointer(&conv->in, cudnnDestroyTensorDescriptor);
        g_clear_pointer(&conv->out, cudnnDestroyTensorDescriptor);
        g_clear_pointer(&conv->filter, cudnnDestroyFilterDescriptor);
        g_clear_pointer(&conv->convolution, cudnnDestroyConvolutionDescriptor);
    }
    g_clear_pointer(&all->handle, cudnnDestroy);
    cuMemFree(rg_address(all->workspace));
    g_free(all->of_op);
    g_free(all);
}

gboolean rg_convolutions_reserve(RgConvolutions *all, size_t size, GError **error)
{
    if (size <= all->workspace_size)
        return TRUE;
    cuMemFree(rg_address(all->workspace));
    all->workspace_size = size;
    return rg_device_alloc(&all->workspace, size, error);
}

gboolean rg_convolve(const RgConvolutions *all, const RgGraph *graph, guint index,
                     const RgMemory *memory, CUstream stream, GError **error)
{
    const RgConvolution *conv = &all->of_op[index];
    const RgOp *op = rg_graph_op(graph, index);
    const ptrdiff_t bytes = all->half ? 2 : 4, per_offset = bytes * memory->batch;
    char *values = (char *)memory->values;
    const float one = 1, zero = 0;

    return CUDNN(cudnnSetStream, all->handle, stream) &&
           CUDNN(cudnnConvolutionForward, all->handle, &one, conv->in,
                 values + op->in[0].offset * per_offset, conv->filter,
                 (char *)memory->weights + op->weight * bytes, conv->convolution, conv->algorithm,
                 all->workspace, all->workspace_size, &zero, conv->out,
                 values + op->out.offset * per_offset);
}
