#include "convolutions.h"

#include "engine/module.h"

RgPrecision rg_precision(RgPrecision usual)
{
    return g_strcmp0(g_getenv("REGRADE_CUDA_PRECISION"), "fp32") ? usual : RG_FP32;
}

RgConvolutions *rg_convolutions_new(const RgGraph *graph, int batch, RgPrecision precision,
                                    bool training, GError **error)
{
    RgConvolutionsNew *constructor =
        rg_module_symbol(RG_MODULE_CUDNN, "rg_cudnn_convolutions_new", error);
    return constructor ? constructor(graph, batch, precision, training, error) : NULL;
}
