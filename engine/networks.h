/* The architectures. */
#pragma once

#include "graph.h"
#include "kernels/analysis.h"
#include "papers/design.h"

/* Each returns a new graph, and fills in the rest of `heads`. */
RgGraph *rg_lpf_video(RgHeads *heads, const RgLpfDesign *design);
RgGraph *rg_cair_video(RgHeads *heads, const RgLpfDesign *design);
