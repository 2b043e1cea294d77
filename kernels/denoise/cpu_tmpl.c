/* Built once per instruction set, with RG_TARGET as its name. */
#include "cpu.h"
#include "frame.h"
#include "passes.h"

#define IMPORT_FUNCTION(name, ...)                                                                 \
    static void import_##name(const RgRenderJob *job, int block_row)                               \
    {                                                                                              \
        static const RgLayout layout = {__VA_ARGS__};                                              \
        import_row(&layout, &job->in, &job->denoise, block_row);                                   \
    }
RG_LAYOUTS(IMPORT_FUNCTION)

#define IMPORT_ENTRY(name, ...) import_##name,

RgDenoiseKernel RG_DENOISE(RG_TARGET);

void RG_DENOISE(RG_TARGET)(const RgRenderJob *job, int pass, int task, int rows)
{
    static ImportRow *const imports[] = {RG_LAYOUTS(IMPORT_ENTRY)};

    if (pass == RG_PASS_MEASURE)
        rg_denoise_measure(job, task);
    else
        rg_denoise_task(job, pass ? NULL : imports[job->in.layout], pass, task, rows);
}
