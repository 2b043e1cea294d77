/* The denoiser on the CPU. cpu_tmpl.c is built once per instruction set. */
#pragma once

#include "../pixel/job.h"

/* Does one of a pass's tasks, as rg_denoise_tasks() counts them for so many `rows`. */
typedef void RgDenoiseKernel(const RgRenderJob *job, int pass, int task, int rows);

#define RG_DENOISE_(target) rg_denoise_##target
#define RG_DENOISE(target) RG_DENOISE_(target)

/* A task of RG_PASS_MEASURE, which all instruction sets share. */
void rg_denoise_measure(const RgRenderJob *job, int task);
