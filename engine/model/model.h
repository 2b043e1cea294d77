/* A network with its weights. */
#pragma once

#include "architecture.h"

struct RegradeModel {
    gatomicrefcount references;
    const RgArchitecture *architecture;
    RgHeads heads;
    GStrv looks;
    RgLpfDesign design;
    RgGraph *graph; /* for a thumbnail, with every tensor kept */
    float *weights;
    bool built_in;
};

/* A model whose weights are all zero, which changes no picture. */
RegradeModel *rg_model_new(const RgArchitecture *architecture, const char *const *looks,
                           RgLpfDesign design, GError **error);

/* Copies a parameter's values out, in the file's order. Free them. */
float *rg_model_get_parameter(const RegradeModel *model, const RgParameter *parameter);

/* A planned graph for inputs of one size. The model sets the options' design and classes. */
RgGraph *rg_model_graph(const RegradeModel *model, int height, int width, RgNetworkOptions options,
                        GError **error);

/* file.c. Unlike regrade_model_load(), these return a model that is not shared and may be changed.
 */
RegradeModel *rg_model_parse(RegradeTask task, GBytes *bytes, GError **error);
RegradeModel *rg_model_open(RegradeTask task, const char *path, GError **error);
RegradeModel *rg_model_built_in(RegradeTask task, GError **error);
gboolean rg_model_read_weights(RegradeModel *model, const RgTensorFile *file, GError **error);
void rg_model_write(const RegradeModel *model, RgTensorWriter *writer);

/* design.c. Only what differs from DeepLPF as released is written, and what a file leaves out stays
 * as it is in `design`. */
gboolean rg_design_check(RgLpfDesign design, GError **error);
void rg_design_write(RgLpfDesign design, RgTensorWriter *writer);
gboolean rg_design_read(RgLpfDesign *design, const RgTensorFile *file, GError **error);

/* look_names.c. The first name that the `look` setting could not tell from another, or from its own
 * words; or NULL. */
const char *rg_unusable_look_name(const char *const *looks);

/* "none", "unknown" or a look's name. */
const char *rg_model_class_name(const RegradeModel *model, int look_class);

/* The class that a user means by `name`, in any letter case; -1 for "auto". */
gboolean rg_model_find_class(const RegradeModel *model, const char *name, int *look_class,
                             GError **error);
