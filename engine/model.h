/* A network with its weights, and its file. */
#pragma once

#include "networks.h"
#include "papers/networks.h"
#include "regrade.h"
#include "safetensors.h"

typedef struct {
    const char *name;
    RegradeTask task;
    RgHeadsKind heads;
    RgGraph *(*build)(
        RgHeads *heads,
        const RgLpfDesign *design); /* of a video model; the rest is of a picture model */
    RgPictureNetwork *network;
    int least_side;
    const char *telltale; /* a tensor by which the authors' checkpoint is known */
} RgArchitecture;

struct RegradeModel {
    gatomicrefcount references;
    const RgArchitecture *architecture;
    RgHeads heads;
    GStrv looks;
    RgLpfDesign design;
    RgGraph *graph; /* of a picture model: not planned, and good for its parameters alone */
    float *weights;
    bool built_in;
};

/* NULL if there is none of that name. */
const RgArchitecture *rg_architecture(const char *name);

/* A model whose weights are all zero, which changes no picture. */
RegradeModel *rg_model_new(const RgArchitecture *architecture, const char *const *looks,
                           gboolean local, GError **error);
RegradeModel *rg_model_new_designed(const RgArchitecture *architecture, const char *const *looks,
                                    RgLpfDesign design, GError **error);
RegradeModel *rg_model_parse(RegradeTask task, GBytes *bytes, GError **error);
RegradeModel *rg_model_open(RegradeTask task, const char *path, GError **error);
RegradeModel *rg_model_built_in(RegradeTask task, GError **error);
gboolean rg_model_read_weights(RegradeModel *model, const RgTensorFile *file, GError **error);
void rg_model_write(const RegradeModel *model, RgTensorWriter *writer);

/* Copies a parameter's values out, in the file's order. Free them. */
float *rg_model_get_parameter(const RegradeModel *model, const RgParameter *parameter);
void rg_model_set_parameter(RegradeModel *model, const RgParameter *parameter, const float *values);

/* A picture model's graph for inputs of one size, not yet planned. The design among the options is
 * the model's. */
RgGraph *rg_model_graph(const RegradeModel *model, int height, int width, RgPictureOptions options,
                        GError **error);

/* Takes a model that will change no more, and returns it or an equal one that is in use already. */
RegradeModel *rg_model_share(RegradeModel *model);

/* The built-in model, if that is in use already; or NULL. */
RegradeModel *rg_model_shared_built_in(RegradeTask task);

/* "none", "unknown" or a look's name. */
const char *rg_model_class_name(const RegradeModel *model, int look_class);

/* The class that a user means by `name`, in any letter case; -1 for "auto". */
gboolean rg_model_find_class(const RegradeModel *model, const char *name, int *look_class,
                             GError **error);

/* Zeroed and aligned to a cache line; free it with g_aligned_free(). */
float *rg_floats_new(gsize count);
