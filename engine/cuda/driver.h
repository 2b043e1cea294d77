/* CUDA's driver API, with its failures as GErrors. */
#pragma once

#include "engine/regrade.h"

#include <cuda.h>

gboolean rg_cuda_check(CUresult result, const char *call, GError **error);

/* Calls a function, and sets the `error` in scope if it fails. */
#define CU(function, ...) rg_cuda_check(function(__VA_ARGS__), #function, error)

typedef struct {
    CUcontext handle;
    CUdevice device;
    gboolean primary; /* and so retained by us; else it is the caller's */
} RgContext;

gboolean rg_context_open(RgContext *context, const RegradeOptions *options, GError **error);
gboolean rg_context_copy(RgContext *copy, const RgContext *context);
void rg_context_close(RgContext *context);

/* Makes a context current until the end of the scope. If that fails, so does the next call. */
typedef struct {
    gboolean pushed;
} RgScope;

static inline void rg_scope_leave(const RgScope *scope)
{
    CUcontext popped;
    if (scope->pushed)
        cuCtxPopCurrent(&popped);
}

#define RG_IN_CONTEXT(context)                                                                     \
    __attribute__((cleanup(rg_scope_leave), unused)) const RgScope scope = {                       \
        (context)->handle && cuCtxPushCurrent((context)->handle) == CUDA_SUCCESS}

/* Kernels take device addresses as pointers, and the driver as integers. */
static inline CUdeviceptr rg_address(const void *pointer)
{
    return (CUdeviceptr)pointer;
}

/* Each sets `*pointer`, whatever its type. Device memory starts undefined, and pinned memory as
 * zeros. */
gboolean rg_device_alloc(void *pointer, gsize size, GError **error);
gboolean rg_pinned_alloc(void *pointer, gsize size, GError **error);
/* Likewise, and fills it from the host. */
gboolean rg_device_copy_of(void *pointer, const void *bytes, gsize size, GError **error);

/* Loads a fatbin and finds one kernel in it. */
gboolean rg_kernel_load(CUmodule *module, const void *fatbin, const char *name, CUfunction *kernel,
                        GError **error);

#define RG_LAUNCH(kernel, blocks, threads, stream, ...)                                            \
    CU(cuLaunchKernel, kernel, (unsigned)(blocks), 1, 1, (unsigned)(threads), 1, 1, 0, stream,     \
       (void *[]){__VA_ARGS__}, NULL)

/* Adds a kernel to a CUDA graph as `*node`, which runs after the `count` nodes in `after`. Graphs
 * are built, not captured from a stream: a capture fails when another thread waits for the device,
 * and so does that thread. */
gboolean rg_add_kernel_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, gsize count,
                            CUfunction kernel, int blocks, int threads, void **arguments,
                            GError **error);
