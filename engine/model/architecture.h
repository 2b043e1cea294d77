/* The registry of architectures. */
#pragma once

#include "engine/networks/networks.h"
#include "engine/regrade.h"
#include "kernels/analysis.h"
#include "safetensors.h"

typedef struct {
    const char *name;
    RegradeTask task;
    RgHeadsKind heads;
    RgNetwork *network;
    bool image_to_image; /* as the papers' networks are; a video network predicts a grade */
    int least_side;
    const char *telltale; /* a tensor by which the authors' checkpoint is known */
} RgArchitecture;

/* NULL if there is none of that name. */
const RgArchitecture *rg_architecture(const char *name);

/* Tells the architecture from the tensors' names, as the authors' checkpoints have no metadata. */
const RgArchitecture *rg_architecture_recognise(const RgTensorFile *file, GError **error);

/* Sets the `error` in scope, and evaluates to NULL. */
#define RG_MODEL_FAULT(...)                                                                        \
    (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL, __VA_ARGS__), NULL)
