#include "cpu.h"

#include <stdlib.h>
#include <strings.h>

extern const RgKernels rg_kernels_avx512, rg_kernels_avx2, rg_kernels_baseline, rg_kernels_scalar;

void rg_kernels_list(const RgKernels *list[RG_MAX_KERNELS])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        *list++ = &rg_kernels_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        *list++ = &rg_kernels_avx2;
#endif
    *list++ = &rg_kernels_baseline;
    *list++ = &rg_kernels_scalar;
    *list = NULL;
}

const RgKernels *rg_kernels(void)
{
    const char *wanted = getenv("REGRADE_CPU");
    const RgKernels *list[RG_MAX_KERNELS];

    rg_kernels_list(list);
    for (int i = 0; wanted && list[i]; i++)
        if (!strcasecmp(wanted, list[i]->name))
            return list[i];
    return list[0];
}
