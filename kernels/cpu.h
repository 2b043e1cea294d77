/* The CPU's kernels. cpu_tmpl.c is built once per instruction set, and one is chosen at run time.
 */
#pragma once

#include "denoise/cpu.h"
#include "layers/cpu.h"
#include "pixel/job.h"

typedef struct {
    const char *name;
    /* Renders the rows of blocks from `first` up to `end`. */
    void (*render[RG_LAYOUT_COUNT])(const RgRenderJob *job, int first, int end);
    const RgLayerKernels *layers;
    RgDenoiseKernel *denoise;
} RgKernels;

/* The kernels that this CPU can run, fastest first, ending in NULL. The last are the scalar ones,
 * which are CUDA's source built for the host. */
constexpr int RG_MAX_KERNELS = 5;
void rg_kernels_list(const RgKernels *list[RG_MAX_KERNELS]);

/* The fastest of them, unless REGRADE_CPU names another. */
const RgKernels *rg_kernels(void);
