/* What all streams of one model in one context share: the kernels and the weights. */
#pragma once

#include "driver.h"
#include "engine/model/model.h"

typedef struct {
    CUcontext context;
    const RegradeModel *model;
    int users;
    int multiprocessors;

    CUmodule analysis_module, network_module, render_module;
    CUfunction thumbnail, between_bars, watch, prepare, chain, absorb, render[RG_LAYOUT_COUNT];
    float *weights;
} RgShared;

/* Both need the context to be current. */
RgShared *rg_shared_acquire(CUcontext context, const RegradeModel *model, GError **error);
void rg_shared_release(RgShared *shared);
