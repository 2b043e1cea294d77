#include "module.h"

#include "regrade.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

void *rg_module_symbol(const char *name, const char *symbol, GError **error)
{
    const char *folder = g_getenv("REGRADE_MODULE_PATH");
    g_autofree char *path =
        g_strdup_printf("%s%slib%s.so", folder ? folder : "", folder ? "/" : "", name);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *address = module ? dlsym(module, symbol) : NULL;
    if (address)
        return address;

    g_autofree char *cause = g_strdup(dlerror());
    if (g_str_has_prefix(cause, path) && strstr(cause, g_strerror(ENOENT)))
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU,
                    "Cannot use CUDA: Regrade was built or installed without it (there is no %s)",
                    path);
    else if (!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL))
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU,
                    "Cannot use CUDA: the NVIDIA driver is not installed (%s)", dlerror());
    else
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA,
                    "Cannot use CUDA: a library that it needs, such as cuDNN 9, is missing (%s)",
                    cause);
    return NULL;
}
