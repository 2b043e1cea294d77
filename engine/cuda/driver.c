#include "driver.h"

#include "support.h"

#include <string.h>

gboolean rg_cuda_check(CUresult result, const char *call, GError **error)
{
    const char *cause = "unknown error";

    if (result == CUDA_SUCCESS)
        return TRUE;
    cuGetErrorString(result, &cause);
    const gboolean absent = result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY;
    g_set_error(error, REGRADE_ERROR, absent ? REGRADE_ERROR_NO_GPU : REGRADE_ERROR_CUDA,
                "CUDA failed: %s (%s)", cause ? cause : "unknown error", call);
    return FALSE;
}

gboolean rg_context_open(RgContext *context, const RegradeOptions *options, GError **error)
{
    *context = (RgContext){options->cuda_context};
    if (context->handle) {
        RG_IN_CONTEXT(context);
        return CU(cuCtxGetDevice, &context->device) && rg_device_check(context->device, error);
    }
    context->primary = CU(cuInit, 0) &&
                       CU(cuDeviceGet, &context->device, MAX(options->device, 0)) &&
                       rg_device_check(context->device, error) &&
                       CU(cuDevicePrimaryCtxRetain, &context->handle, context->device);
    return context->primary;
}

gboolean rg_context_copy(RgContext *copy, const RgContext *context)
{
    *copy = *context;
    return !copy->primary || cuDevicePrimaryCtxRetain(&copy->handle, copy->device) == CUDA_SUCCESS;
}

void rg_context_close(RgContext *context)
{
    if (context->primary)
        cuDevicePrimaryCtxRelease(context->device);
}

gboolean rg_device_alloc(void *pointer, gsize size, GError **error)
{
    CUdeviceptr address = 0;
    const gboolean done = CU(cuMemAlloc, &address, size);

    memcpy(pointer, &address, sizeof address);
    return done;
}

gboolean rg_device_copy_of(void *pointer, const void *bytes, gsize size, GError **error)
{
    /* A copy from pageable memory returns before it has landed. */
    return rg_device_alloc(pointer, size, error) &&
           CU(cuMemcpyHtoD, rg_address(*(void **)pointer), bytes, size) &&
           CU(cuStreamSynchronize, NULL);
}

gboolean rg_pinned_alloc(void *pointer, gsize size, GError **error)
{
    if (!CU(cuMemHostAlloc, pointer, size, CU_MEMHOSTALLOC_DEVICEMAP))
        return FALSE;
    memset(*(void **)pointer, 0, size);
    return TRUE;
}

gboolean rg_kernel_load(CUmodule *module, const void *fatbin, const char *name, CUfunction *kernel,
                        GError **error)
{
    return (*module || CU(cuModuleLoadData, module, fatbin)) &&
           CU(cuModuleGetFunction, kernel, *module, name);
}

gboolean rg_add_kernel_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, gsize count,
                            CUfunction kernel, int blocks, int threads, void **arguments,
                            GError **error)
{
    const CUDA_KERNEL_NODE_PARAMS launch = {
        kernel, (unsigned)blocks, 1, 1, (unsigned)threads, 1, 1, .kernelParams = arguments};

    return CU(cuGraphAddKernelNode, node, graph, after, count, &launch);
}
