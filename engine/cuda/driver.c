#include "driver.h"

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
    if (context->handle)
        return TRUE;
    context->primary = CU(cuInit, 0) &&
                       CU(cuDeviceGet, &context->device, MAX(options->device, 0)) &&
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
    return CU(cuMemHostAlloc, pointer, size, CU_MEMHOSTALLOC_DEVICEMAP);
}

gboolean rg_kernel_load(CUmodule *module, const void *fatbin, const char *name, CUfunction *kernel,
                        GError **error)
{
    return (*module || CU(cuModuleLoadData, module, fatbin)) &&
           CU(cuModuleGetFunction, kernel, *module, name);
}

CUgraphExec rg_graph_record(RgEnqueue *enqueue, void *data, GError **error)
{
    CUstream stream = NULL; /* a private one, or others' work would be recorded too */
    CUgraph graph = NULL;
    CUgraphExec launchable = NULL;

    if (!CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING))
        return NULL;
    if (CU(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)) {
        const gboolean enqueued = enqueue(data, stream, error);
        const CUresult ended = cuStreamEndCapture(stream, &graph);
        if (enqueued && rg_cuda_check(ended, "cuStreamEndCapture", error))
            CU(cuGraphInstantiateWithFlags, &launchable, graph, 0);
    }
    if (graph)
        cuGraphDestroy(graph);
    cuStreamDestroy(stream);
    return launchable;
}
