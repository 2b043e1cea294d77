#include "backend.h"

#include "module.h"

const RgBackend *rg_backend(RegradeBackend name, GError **error)
{
    static const RgBackend cpu = {REGRADE_BACKEND_CPU, rg_cpu_renderer_new, rg_cpu_analyser_new,
                                  rg_cpu_executor_new};

    return name == REGRADE_BACKEND_CUDA ? rg_module_symbol(RG_MODULE_CUDA, "rg_cuda_backend", error)
                                        : &cpu;
}

gboolean regrade_cuda_is_installed(void)
{
    return rg_backend(REGRADE_BACKEND_CUDA, NULL) != NULL;
}

gboolean regrade_cuda_can_run(const RegradeModel *model, int device)
{
    const RgBackend *cuda = rg_backend(REGRADE_BACKEND_CUDA, NULL);

    return cuda && cuda->can_run(device) &&
           (!model || !model->architecture->image_to_image ||
            rg_module_symbol(RG_MODULE_CUDNN, "rg_cudnn_convolutions_new", NULL));
}

void regrade_pinner_free(RegradePinner *pinner)
{
    pinner->free(pinner);
}

gboolean regrade_pinner_pin(RegradePinner *pinner, void *pages, gsize size)
{
    return pinner->pin(pinner, pages, size);
}

void regrade_pinner_unpin(RegradePinner *pinner, void *pages)
{
    pinner->unpin(pinner, pages);
}
