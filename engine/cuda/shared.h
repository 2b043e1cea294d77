/* What all streams in one context share: the kernels, and the weights of each video model. */
#pragma once

#include "driver.h"
#include "engine/model/model.h"

typedef struct {
    CUcontext context;
    const RegradeModel *model;
    int users;
    int multiprocessors;

    /* With no model: the renderer's and the analyser's kernels. */
    CUmodule analysis_module, denoise_module, render_module;
    CUfunction thumbnail, between_bars, observe, features, update, render[RG_LAYOUT_COUNT];
    CUfunction import[RG_LAYOUT_COUNT], measure, denoise;

    /* With one: its network. */
    CUmodule network_module;
    CUfunction chain;
    float *weights;
} RgShared;

/* Both need the context to be current. */
RgShared *rg_shared_acquire(CUcontext context, const RegradeModel *model, GError **error);
void rg_shared_release(RgShared *shared);
