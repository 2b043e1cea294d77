/* The tasks of the passes that know no layout and work on vectors. */
#pragma once

#include "spatial.h"
#include "temporal.h"

/* `rows` is as for rg_denoise_tasks(). */
RG_INLINE void rg_denoise_task(const RgDenoise *denoise, int pass, int task, int rows)
{
    if (pass == RG_PASS_SPLIT) {
        split_stripe(denoise, task % denoise->components, task / denoise->components);
        return;
    }
    int level = pass == RG_PASS_BLEND ? 0 : rg_merged_level(pass);
    while (task >= rg_level_tasks(denoise, level, rows))
        task -= rg_level_tasks(denoise, level++, rows);

    const int end = rg_min_int((task + 1) * rows, denoise->level[level + 1].height);
    if (pass == RG_PASS_BLEND)
        blend_rows(denoise, level, task * rows, end);
    else
        merge_rows(denoise, level, task * rows, end);
}
