/* Runs a small graph on one thumbnail in as few steps as it can. At that size an operation takes
 * less time than its launch, so neighbours share a kernel, and branches run side by side. */
#pragma once

#include "shared.h"

/* Adds the model's network to a CUDA graph, after `*last`, and moves that to the network's end. */
gboolean rg_chains_add(const RgShared *shared, RgMemory *memory, CUgraph graph, CUgraphNode *last,
                       GError **error);
