/* Runs a small graph on one thumbnail in as few steps as it can. At that size an operation takes
 * less time than its launch, so neighbours share a kernel, and branches run side by side. */
#pragma once

#include "driver.h"
#include "engine/graph.h"

bool rg_chains_can_run(const RgGraph *graph);

/* Where the graph's first branch runs. All zeros to start with. */
typedef struct {
    CUstream stream;
    CUevent forked, joined;
} RgBranch;

gboolean rg_branch_init(RgBranch *branch, GError **error);
void rg_branch_clear(RgBranch *branch);

gboolean rg_chains_launch(const RgGraph *graph, CUfunction kernel, RgMemory *memory,
                          const RgBranch *branch, CUstream stream, GError **error);
