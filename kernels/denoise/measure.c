#include "measure.h"
#include "cpu.h"

void rg_denoise_measure(const RgRenderJob *job, int task)
{
    rg_measure(job, task);
}
