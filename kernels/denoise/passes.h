/* The tasks of the splits and the merges. `rows` is as for rg_denoise_tasks(). */
#pragma once

#include "../pixel/job.h"
#include "spatial.h"
#include "temporal.h"

/* Brings a row of blocks in from the frame. */
typedef void ImportRow(const RgRenderJob *job, int block_row);

/* `copy_in` is NULL but for the first pass. */
RG_INLINE void rg_denoise_task(const RgRenderJob *job, ImportRow *copy_in, int pass, int task,
                               int rows)
{
    TEAM_SHARED ChangeScales scales;
    const RgDenoise *denoise = &job->denoise;
    const int index = rg_pass_level(pass), first = task * rows;
    const int end = rg_min_int(first + rows, denoise->level[index + 1].height);

    if (pass > RG_PASS_MEASURE) {
        merge_rows(denoise, index, first, end);
        return;
    }
    change_scales_set(&scales, denoise, index);
    for (int block_row = first; block_row < end; block_row += 2) {
        for (int i = block_row; copy_in && i < rg_min_int(block_row + 2, end); i++)
            copy_in(job, i);
        split_rows(denoise, index, &scales, block_row); /* a member reads only what it imported */
    }
}
