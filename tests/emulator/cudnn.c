/* Stands in for libcudnn.so.9: the three passes of a convolution of NHWC tensors, as plain loops.
 */
#include "driver.h"
#include "kernels/simd/per_target.h"
#include "shadow.h"

#include <cudnn.h>
#include <math.h>

struct cudnnContext {
    CUcontext context;
    CUstream stream;
    bool has_run;
};

/* A filter has its outputs as the count. */
typedef struct {
    cudnnDataType_t type;
    int count, channels, height, width;
} Shape;

struct cudnnTensorStruct {
    Shape shape;
};

struct cudnnFilterStruct {
    Shape shape;
};

struct cudnnConvolutionStruct {
    int pad, stride;
    cudnnMathType_t math;
};

static cudnnStatus_t status_of(CUresult result)
{
    return result == CUDA_SUCCESS ? CUDNN_STATUS_SUCCESS
           : result == CUDA_ERROR_OUT_OF_MEMORY
               ? CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED
               : CUDNN_STATUS_EXECUTION_FAILED;
}

#define CUDNN_CALL(kind)                                                                           \
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = emu_lock();                                  \
    const cudnnStatus_t entered = status_of(emu_enter(__func__, kind));                            \
    if (entered != CUDNN_STATUS_SUCCESS)                                                           \
    return entered

const char *cudnnGetErrorString(cudnnStatus_t status)
{
    return status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED ? "out of memory"
           : status == CUDNN_STATUS_EXECUTION_FAILED ? "unspecified launch failure"
                                                     : "bad or unsupported parameters";
}

/* Handles and descriptors */

#define DEFINE_OBJECT(Name, Type, kind, ...)                                                       \
    cudnnStatus_t cudnnCreate##Name(Type *object)                                                  \
    {                                                                                              \
        CUDNN_CALL(kind);                                                                          \
        *object = emu_track(g_malloc0(sizeof **object));                                           \
        __VA_ARGS__;                                                                               \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }                                                                                              \
    cudnnStatus_t cudnnDestroy##Name(Type object)                                                  \
    {                                                                                              \
        CUDNN_CALL((kind) | NEVER_FAULTED);                                                        \
        emu_untrack(object);                                                                       \
        g_free(object);                                                                            \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }

DEFINE_OBJECT(, cudnnHandle_t, NEEDS_CONTEXT | ALLOCATES, (*object)->context = emu_context())
DEFINE_OBJECT(TensorDescriptor, cudnnTensorDescriptor_t, 0, )
DEFINE_OBJECT(FilterDescriptor, cudnnFilterDescriptor_t, 0, )
DEFINE_OBJECT(ConvolutionDescriptor, cudnnConvolutionDescriptor_t, 0, )

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream)
{
    CUDNN_CALL(NEEDS_CONTEXT);
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t set_shape(Shape *shape, cudnnTensorFormat_t format, Shape given)
{
    *shape = given;
    return format == CUDNN_TENSOR_NHWC &&
                   (given.type == CUDNN_DATA_FLOAT || given.type == CUDNN_DATA_HALF)
               ? CUDNN_STATUS_SUCCESS
               : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int count, int channels, int height,
                                         int width)
{
    return set_shape(&tensor->shape, format, (Shape){type, count, channels, height, width});
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int outputs, int inputs,
                                         int height, int width)
{
    return set_shape(&filter->shape, format, (Shape){type, outputs, inputs, height, width});
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convolution, int pad_y,
                                              int pad_x, int stride_y, int stride_x, int dilation_y,
                                              int dilation_x, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t sums)
{
    *convolution = (struct cudnnConvolutionStruct){pad_y, stride_y, CUDNN_DEFAULT_MATH};
    return pad_x == pad_y && stride_x == stride_y && dilation_y == 1 && dilation_x == 1 &&
                   mode == CUDNN_CROSS_CORRELATION && sums == CUDNN_DATA_FLOAT
               ? CUDNN_STATUS_SUCCESS
               : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convolution,
                                          cudnnMathType_t math)
{
    convolution->math = math;
    return CUDNN_STATUS_SUCCESS;
}

/* Algorithms, by their numbers. Those that a careless caller would trip over rank first. */

typedef struct {
    cudnnStatus_t status;
    cudnnMathType_t math;
    size_t workspace;
} Algorithm;

static const Algorithm algorithms[] = {
    {CUDNN_STATUS_NOT_SUPPORTED, CUDNN_DEFAULT_MATH, 0},
    {CUDNN_STATUS_SUCCESS, CUDNN_DEFAULT_MATH, (size_t)1 << 40},
    {CUDNN_STATUS_SUCCESS, CUDNN_TENSOR_OP_MATH, 2048},
    {CUDNN_STATUS_SUCCESS, CUDNN_DEFAULT_MATH, 1024},
};

/* The last four arguments are the pass's descriptors, in its own order. */
#define DEFINE_RANKING(Pass, Number, Ranked, A, B, C, D)                                           \
    cudnnStatus_t cudnnGetConvolution##Pass##Algorithm_v7(                                         \
        cudnnHandle_t handle, A a, B b, C c, D d, int room, int *count, Ranked *ranked)            \
    {                                                                                              \
        CUDNN_CALL(NEEDS_CONTEXT);                                                                 \
        check_all_live((const void *[]){handle, a, b, c, d, NULL});                                \
        *count = MIN(room, (int)G_N_ELEMENTS(algorithms));                                         \
        for (int i = 0; i < *count; i++)                                                           \
            ranked[i] = (Ranked){(Number)i, algorithms[i].status, .mathType = algorithms[i].math}; \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }                                                                                              \
    cudnnStatus_t cudnnGetConvolution##Pass##WorkspaceSize(cudnnHandle_t handle, A a, B b, C c,    \
                                                           D d, Number number, size_t *size)       \
    {                                                                                              \
        CUDNN_CALL(NEEDS_CONTEXT | NEVER_FAULTED);                                                 \
        check_all_live((const void *[]){handle, a, b, c, d, NULL});                                \
        *size = algorithms[number].workspace;                                                      \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }

static void check_all_live(const void *const *objects)
{
    for (; *objects; objects++)
        emu_check_live(*objects);
}

typedef cudnnTensorDescriptor_t Tensor;
typedef cudnnFilterDescriptor_t Filter;
typedef cudnnConvolutionDescriptor_t Convolution;

DEFINE_RANKING(Forward, cudnnConvolutionFwdAlgo_t, cudnnConvolutionFwdAlgoPerf_t, Tensor, Filter,
               Convolution, Tensor)
DEFINE_RANKING(BackwardFilter, cudnnConvolutionBwdFilterAlgo_t, cudnnConvolutionBwdFilterAlgoPerf_t,
               Tensor, Tensor, Convolution, Filter)
DEFINE_RANKING(BackwardData, cudnnConvolutionBwdDataAlgo_t, cudnnConvolutionBwdDataAlgoPerf_t,
               Filter, Tensor, Convolution, Tensor)

/* The passes. Each makes one of the three operands, or its gradient, from the other two. */

typedef enum { INPUT, WEIGHTS, OUTPUT, OPERANDS } Operand;

typedef struct {
    Task task;
    Operand result;
    Shape shape[OPERANDS];
    const void *data[OPERANDS];
    struct cudnnConvolutionStruct convolution;
    float alpha, beta;
    void *workspace;
    size_t workspace_size;
} Pass;

/* To the ten bits of fp16 and TF32, with ties to even. */
static float round_mantissa(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    bits = (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* Scaled by 2^-112, a float has the exponent of the same number in fp16. */
static float from_half(uint16_t half)
{
    const uint32_t bits = (half & 0x8000U) << 16 | (half & 0x7fffU) << 13 |
                          ((half & 0x7c00) == 0x7c00 ? 0x7f800000U : 0);
    float value;

    memcpy(&value, &bits, sizeof bits);
    return value * 0x1p112f;
}

static uint16_t to_half(float value)
{
    const float scaled = round_mantissa(value * 0x1p-112f);
    uint32_t bits;

    memcpy(&bits, &scaled, sizeof bits);
    return (uint16_t)((bits >> 16 & 0x8000) | MIN((bits & 0x7fffffff) >> 13, 0x7c00));
}

static size_t values_of(Shape shape)
{
    return (size_t)shape.count * (size_t)(shape.height * shape.width) * (size_t)shape.channels;
}

static size_t bytes_of(Shape shape)
{
    return values_of(shape) * (shape.type == CUDNN_DATA_HALF ? 2 : 4);
}

static float value_at(const Pass *pass, Operand operand, size_t i)
{
    return pass->shape[operand].type == CUDNN_DATA_HALF
               ? from_half(((const uint16_t *)pass->data[operand])[i])
               : ((const float *)pass->data[operand])[i];
}

/* One input pixel, one output pixel and the weights of the tap between them. */
static inline G_ALWAYS_INLINE void multiply_tap(Operand result, float *restrict in,
                                                float *restrict weights, float *restrict out,
                                                Shape filter)
{
    const size_t per_output = values_of(filter) / (size_t)filter.count;

    for (int k = 0; k < filter.count; k++, weights += per_output) {
        float sum = 0;
        for (int c = 0; result == OUTPUT && c < filter.channels; c++)
            sum += in[c] * weights[c];
        for (int c = 0; result == WEIGHTS && c < filter.channels; c++)
            weights[c] += in[c] * out[k];
        for (int c = 0; result == INPUT && c < filter.channels; c++)
            in[c] += weights[c] * out[k];
        out[k] += sum;
    }
}

PER_TARGET static void convolve(const Pass *pass, float *const values[OPERANDS])
{
    const Shape in = pass->shape[INPUT], filter = pass->shape[WEIGHTS], out = pass->shape[OUTPUT];
    const int pad = pass->convolution.pad, stride = pass->convolution.stride;

    for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)out.count * out.height * out.width; pixel++) {
        for (ptrdiff_t tap = 0; tap < (ptrdiff_t)filter.height * filter.width; tap++) {
            const ptrdiff_t sample = pixel / out.width / out.height;
            const ptrdiff_t y = pixel / out.width % out.height * stride - pad + tap / filter.width;
            const ptrdiff_t x = pixel % out.width * stride - pad + tap % filter.width;
            if (y >= 0 && y < in.height && x >= 0 && x < in.width)
                multiply_tap(pass->result,
                             values[INPUT] +
                                 ((sample * in.height + y) * in.width + x) * in.channels,
                             values[WEIGHTS] + tap * in.channels,
                             values[OUTPUT] + pixel * out.channels, filter);
        }
    }
}

static void run_pass(const Task *task)
{
    const Pass *pass = (const Pass *)task;
    const Operand result = pass->result;
    const bool tf32 = pass->convolution.math != CUDNN_FMA_MATH;
    float *values[OPERANDS];

    for (Operand operand = 0; operand < OPERANDS; operand++) {
        const size_t count = values_of(pass->shape[operand]);
        values[operand] = g_new0(float, count);
        if (operand != result || pass->beta != 0)
            shadow_access(pass->data[operand], bytes_of(pass->shape[operand]), ACCESS_READ);
        for (size_t i = 0; operand != result && i < count; i++)
            values[operand][i] =
                tf32 ? round_mantissa(value_at(pass, operand, i)) : value_at(pass, operand, i);
    }
    shadow_access(pass->workspace, pass->workspace_size, ACCESS_WRITE);
    shadow_access(pass->data[result], bytes_of(pass->shape[result]), ACCESS_WRITE);
    convolve(pass, values);

    for (size_t i = 0, count = values_of(pass->shape[result]); i < count; i++) {
        const float value = pass->alpha * values[result][i] +
                            (pass->beta != 0 ? pass->beta * value_at(pass, result, i) : 0);
        if (pass->shape[result].type == CUDNN_DATA_HALF)
            ((uint16_t *)pass->data[result])[i] = to_half(value);
        else
            ((float *)pass->data[result])[i] = value;
    }
    for (Operand operand = 0; operand < OPERANDS; operand++)
        g_free(values[operand]);
}

static bool shapes_agree(const Pass *pass)
{
    const Shape in = pass->shape[INPUT], filter = pass->shape[WEIGHTS], out = pass->shape[OUTPUT];
    const int pad = pass->convolution.pad, stride = pass->convolution.stride;

    return in.type == filter.type && in.type == out.type && in.count == out.count &&
           in.channels == filter.channels && out.channels == filter.count &&
           out.height == (in.height + 2 * pad - filter.height) / stride + 1 &&
           out.width == (in.width + 2 * pad - filter.width) / stride + 1;
}

static cudnnStatus_t enqueue(cudnnHandle_t handle, Pass pass, unsigned number)
{
    emu_check_live(handle);
    if (handle->context != emu_context() || !shapes_agree(&pass) ||
        number >= G_N_ELEMENTS(algorithms) || pass.workspace_size < algorithms[number].workspace)
        return CUDNN_STATUS_BAD_PARAM;
    if (algorithms[number].status != CUDNN_STATUS_SUCCESS ||
        (algorithms[number].math == CUDNN_TENSOR_OP_MATH &&
         pass.convolution.math == CUDNN_FMA_MATH))
        return CUDNN_STATUS_NOT_SUPPORTED;
    /* On its first run cuDNN loads its parts, which a capture does not allow. */
    if (!handle->has_run && emu_break_capture())
        return CUDNN_STATUS_EXECUTION_FAILED;
    handle->has_run = true;
    pass.task = (Task){"a convolution", run_pass, true};
    emulator_counts.launches++;
    return status_of(emu_enqueue(handle->stream, (Task *)g_rc_box_dup(sizeof pass, &pass)));
}

/* Each pass has its arguments under the same names. */
#define ENQUEUE(made)                                                                              \
    CUDNN_CALL(NEEDS_CONTEXT);                                                                     \
    return enqueue(handle,                                                                         \
                   (Pass){.result = (made),                                                        \
                          {in->shape, filter->shape, out->shape},                                  \
                          {input, weights, output},                                                \
                          *convolution,                                                            \
                          *(const float *)alpha,                                                   \
                          *(const float *)beta,                                                    \
                          workspace,                                                               \
                          workspace_size},                                                         \
                   algorithm)

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha, Tensor in,
                                      const void *input, Filter filter, const void *weights,
                                      Convolution convolution, cudnnConvolutionFwdAlgo_t algorithm,
                                      void *workspace, size_t workspace_size, const void *beta,
                                      Tensor out, void *output)
{
    ENQUEUE(OUTPUT);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void *alpha, Tensor in,
                                             const void *input, Tensor out, const void *output,
                                             Convolution convolution,
                                             cudnnConvolutionBwdFilterAlgo_t algorithm,
                                             void *workspace, size_t workspace_size,
                                             const void *beta, Filter filter, void *weights)
{
    ENQUEUE(WEIGHTS);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha, Filter filter,
                                           const void *weights, Tensor out, const void *output,
                                           Convolution convolution,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void *workspace,
                                           size_t workspace_size, const void *beta, Tensor in,
                                           void *input)
{
    ENQUEUE(INPUT);
}
