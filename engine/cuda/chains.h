/* Runs a small graph on one thumbnail in as few steps as it can. At that size an operation takes
 * less time than its launch, so neighbours share a kernel, and branches run side by side. */
#pragma once

#include "driver.h"
#include "engine/graph.h"

bool rg_chains_can_run(const RgGraph *graph);

/* Meant for a stream that is being recorded: it makes a stream and an event for every chain. */
gboolean rg_chains_launch(const RgGraph *graph, CUfunction kernel, RgMemory *memory,
                          CUstream stream, GError **error);
