#include "cpu.h"

#include "../per_target.h"

#define STEP_CASE(kind, step)                                                                      \
    case RG_OP_##kind:                                                                             \
        for (int task = first; task < end; task++)                                                 \
            step(&own, &own_memory, task);                                                         \
        break;

PER_TARGET void rg_picture_forward(const RgOp *op, const RgMemory *memory, int first, int end)
{
    /* Copies, which stores to the tensors cannot alias. */
    const RgOp own = *op;
    const RgMemory own_memory = *memory;

    switch (own.kind) {
        RG_PICTURE_STEPS(STEP_CASE) /* NOLINT(bugprone-branch-clone): two filters share a step */
    default:
        break;
    }
}

void rg_picture_unpack(const RgPictureJob *job, const RgMemory *memory, int first, int end)
{
    for (int site = first; site < end; site++)
        rg_unpack_site(job, memory, site);
}

void rg_picture_pack(const RgPictureJob *job, const RgMemory *memory, int first, int end)
{
    for (int site = first; site < end; site++)
        rg_pack_site(job, memory, site);
}
