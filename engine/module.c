#include "module.h"

#include "regrade.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

static const struct {
    const char *file, *provides, *needs;
} modules[] = {
    [RG_MODULE_CUDA] = {"libregrade-cuda.so", "CUDA", "a newer NVIDIA driver"},
    [RG_MODULE_CUDNN] = {"libregrade-cudnn.so", "cuDNN", "cuDNN 9"},
    [RG_MODULE_TRAIN_CUDA] = {"libregrade-train-cuda.so", "CUDA", "a newer NVIDIA driver"},
};

void *rg_module_symbol(RgModule module, const char *symbol, GError **error)
{
    const char *folder = g_getenv("REGRADE_MODULE_PATH");
    g_autofree char *path = g_build_filename(folder ? folder : "", modules[module].file, NULL);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *address = library ? dlsym(library, symbol) : NULL;
    if (address)
        return address;

    g_autofree char *cause = g_strdup(dlerror());
    if (g_str_has_prefix(cause, path) && strstr(cause, g_strerror(ENOENT)))
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU,
                    "Cannot use %s: Regrade was built or installed without it (there is no %s)",
                    modules[module].provides, path);
    else if (!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL))
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU,
                    "Cannot use CUDA: the NVIDIA driver is not installed (%s)", dlerror());
    else
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA, "Cannot use the GPU without %s (%s)",
                    modules[module].needs, cause);
    return NULL;
}
