/* The architectures. */
#pragma once

#include "graph.h"
#include "kernels/analysis.h"

/* Each returns a new graph, and fills in the rest of `heads`. */
RgGraph *rg_lpf_video(RgHeads *heads);
RgGraph *rg_cair_video(RgHeads *heads);
