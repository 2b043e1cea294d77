/* Schedules a video network on one thumbnail in as few launches as it can. At that size an
 * operation takes less time than its launch, so neighbours share a kernel, and branches run side by
 * side. The graph must have basic operations alone, and a plan that keeps every tensor. */
#pragma once

#include "shared.h"

/* Adds the model's network to a CUDA graph, after `*last`, and moves that to the network's end. */
gboolean rg_chains_add(const RgShared *shared, RgMemory *memory, CUgraph graph, CUgraphNode *last,
                       GError **error);
