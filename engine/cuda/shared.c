#include "shared.h"

alignas(16) static const unsigned char analysis_fatbin[] = {
#embed "analysis.fatbin"
};
alignas(16) static const unsigned char chain_fatbin[] = {
#embed "chain.fatbin"
};
alignas(16) static const unsigned char denoise_fatbin[] = {
#embed "denoise.fatbin"
};
alignas(16) static const unsigned char render_fatbin[] = {
#embed "render.fatbin"
};

static GSList *in_use;
G_LOCK_DEFINE_STATIC(in_use);

static void shared_free(RgShared *shared)
{
    g_clear_pointer(&shared->analysis_module, cuModuleUnload);
    g_clear_pointer(&shared->denoise_module, cuModuleUnload);
    g_clear_pointer(&shared->render_module, cuModuleUnload);
    g_clear_pointer(&shared->network_module, cuModuleUnload);
    cuMemFree(rg_address(shared->weights));
    g_free(shared);
}

#define KERNEL_NAME(name, ...) {"render_" #name, "import_" #name},

static gboolean load_kernels(RgShared *shared, GError **error)
{
    static const char *const names[][2] = {RG_LAYOUTS(KERNEL_NAME)};
    CUmodule *analysis = &shared->analysis_module, *denoise = &shared->denoise_module;

    for (int i = 0; i < RG_LAYOUT_COUNT; i++)
        if (!rg_kernel_load(&shared->render_module, render_fatbin, names[i][0], &shared->render[i],
                            error) ||
            !rg_kernel_load(denoise, denoise_fatbin, names[i][1], &shared->import[i], error))
            return FALSE;
    return rg_kernel_load(denoise, denoise_fatbin, "measure", &shared->measure, error) &&
           rg_kernel_load(denoise, denoise_fatbin, "denoise", &shared->denoise, error) &&
           rg_kernel_load(analysis, analysis_fatbin, "thumbnail", &shared->thumbnail, error) &&
           rg_kernel_load(analysis, analysis_fatbin, "between_bars", &shared->between_bars,
                          error) &&
           rg_kernel_load(analysis, analysis_fatbin, "observe", &shared->observe, error) &&
           rg_kernel_load(analysis, analysis_fatbin, "features", &shared->features, error) &&
           rg_kernel_load(analysis, analysis_fatbin, "update", &shared->update, error);
}

static gboolean load_network(RgShared *shared, GError **error)
{
    const gsize size = (gsize)shared->model->graph->weights * sizeof(float);

    return rg_kernel_load(&shared->network_module, chain_fatbin, "chain", &shared->chain, error) &&
           rg_device_copy_of(&shared->weights, shared->model->weights, size, error);
}

static RgShared *shared_new(CUcontext context, const RegradeModel *model, GError **error)
{
    RgShared *shared = g_new(RgShared, 1);
    CUdevice device = 0;

    *shared = (RgShared){context, model};
    if (!CU(cuCtxGetDevice, &device) ||
        !CU(cuDeviceGetAttribute, &shared->multiprocessors,
            CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device) ||
        !(model ? load_network(shared, error) : load_kernels(shared, error)))
        g_clear_pointer(&shared, shared_free);
    return shared;
}

RgShared *rg_shared_acquire(CUcontext context, const RegradeModel *model, GError **error)
{
    RgShared *shared = NULL;

    G_LOCK(in_use);
    for (const GSList *link = in_use; link && !shared; link = link->next) {
        RgShared *other = link->data;
        shared = other->context == context && other->model == model ? other : NULL;
    }
    if (!shared)
        shared = shared_new(context, model, error);
    if (shared && !shared->users++)
        in_use = g_slist_prepend(in_use, shared);
    G_UNLOCK(in_use);
    return shared;
}

void rg_shared_release(RgShared *shared)
{
    G_LOCK(in_use);
    if (!--shared->users) {
        in_use = g_slist_remove(in_use, shared);
        shared_free(shared);
    }
    G_UNLOCK(in_use);
}
