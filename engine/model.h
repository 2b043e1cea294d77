/* A network with its weights, and its file. */
#pragma once

#include "networks.h"
#include "regrade.h"
#include "safetensors.h"

typedef struct {
    const char *name;
    RegradeTask task;
    RgHeadsKind heads;
    RgGraph *(*build)(RgHeads *heads);
} RgArchitecture;

struct RegradeModel {
    gatomicrefcount references;
    const RgArchitecture *architecture;
    RgHeads heads;
    GStrv looks;
    RgGraph *graph;
    float *weights;
};

/* NULL if there is none of that name. */
const RgArchitecture *rg_architecture(const char *name);

/* A model whose weights are all zero, which changes no picture. */
RegradeModel *rg_model_new(const RgArchitecture *architecture, const char *const *looks,
                           gboolean local, GError **error);
RegradeModel *rg_model_parse(RegradeTask task, GBytes *bytes, GError **error);
RegradeModel *rg_model_open(RegradeTask task, const char *path, GError **error);
gboolean rg_model_read_weights(RegradeModel *model, const RgTensorFile *file, GError **error);
void rg_model_write(const RegradeModel *model, RgTensorWriter *writer);

/* Takes a model that will change no more, and returns it or an equal one that is in use already. */
RegradeModel *rg_model_share(RegradeModel *model);

/* "none", "unknown" or a look's name. */
const char *rg_model_class_name(const RegradeModel *model, int look_class);

/* The class that a user means by `name`, in any letter case; -1 for "auto". */
gboolean rg_model_find_class(const RegradeModel *model, const char *name, int *look_class,
                             GError **error);

/* Zeroed and aligned to a cache line; free it with g_aligned_free(). */
float *rg_floats_new(gsize count);
