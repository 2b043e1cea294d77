/* The renderer on the GPU. An analyser works in its queue, and so changes no grade that is still
 * being applied. */
#pragma once

#include "engine/backend.h"
#include "queue.h"
#include "shared.h"

typedef struct {
    RgRenderer base;
    RgQueue queue;
    RgShared *kernels;
    RgPlacedGrade *uploaded;
    void *reserved;
} RgCudaRenderer;

RegradePinner *rg_cuda_pinner_new(RgRenderer *renderer);
