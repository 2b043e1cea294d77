#include "support.h"

/* The compute capabilities that have machine code, times ten and in rising order. The first also
 * has PTX, which the driver compiles for any later GPU. */
static const int built_for[] = {RG_GPUS};

/* Machine code runs on later GPUs of the same major version, except on Jetson boards. */
static bool has_machine_code(int capability, bool integrated)
{
    for (gsize i = 0; i < G_N_ELEMENTS(built_for); i++)
        if (built_for[i] == capability ||
            (!integrated && built_for[i] < capability && built_for[i] / 10 == capability / 10))
            return true;
    return false;
}

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_NO_GPU, __VA_ARGS__), FALSE)

gboolean rg_device_check(CUdevice device, GError **error)
{
    int major = 0, minor = 0, integrated = 0, driver = 0;

    if (!CU(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        !CU(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) ||
        !CU(cuDeviceGetAttribute, &integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, device) ||
        !CU(cuDriverGetVersion, &driver))
        return FALSE;
    if (10 * major + minor < built_for[0])
        return FAIL("Cannot use CUDA: the GPU has compute capability %d.%d, and this build needs "
                    "%d.%d or later",
                    major, minor, built_for[0] / 10, built_for[0] % 10);

    /* Machine code needs a driver of the toolkit's major version, and PTX of its minor one too. */
    const int needed = has_machine_code(10 * major + minor, integrated)
                           ? CUDA_VERSION - CUDA_VERSION % 1000
                           : CUDA_VERSION;
    return driver >= needed ||
           FAIL("Cannot use CUDA: the NVIDIA driver supports CUDA %d.%d, and this build needs "
                "%d.%d or later",
                driver / 1000, driver % 1000 / 10, needed / 1000, needed % 1000 / 10);
}

gboolean rg_cuda_can_run(int ordinal)
{
    int count = 0;

    /* cuInit() would wake the GPU, and until someone has called it there is no CUDA memory. */
    if (cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED)
        return TRUE;
    for (int i = 0; i < count; i++) {
        CUdevice device = 0;
        if ((ordinal < 0 || i == ordinal) && cuDeviceGet(&device, i) == CUDA_SUCCESS &&
            rg_device_check(device, NULL))
            return TRUE;
    }
    return FALSE;
}
