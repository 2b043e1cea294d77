#include "renderer.h"

typedef struct {
    RegradePinner base;
    RgContext context;
} Pinner;

static gboolean pin(RegradePinner *base, void *pages, gsize size)
{
    RG_IN_CONTEXT(&((Pinner *)base)->context);
    return cuMemHostRegister(pages, size, CU_MEMHOSTREGISTER_PORTABLE) == CUDA_SUCCESS;
}

static void unpin(RegradePinner *base, void *pages)
{
    RG_IN_CONTEXT(&((Pinner *)base)->context);
    cuMemHostUnregister(pages);
}

static void pinner_free(RegradePinner *base)
{
    rg_context_close(&((Pinner *)base)->context);
    g_free(base);
}

RegradePinner *rg_cuda_pinner_new(RgRenderer *renderer)
{
    const RgContext *context = &((RgCudaRenderer *)renderer)->queue.context;
    Pinner pinner = {{pin, unpin, pinner_free}};
    return rg_context_copy(&pinner.context, context) ? g_memdup2(&pinner, sizeof pinner) : NULL;
}
