#include "start.h"

/* A look's field starts from the mask that the look is applied with. An even look gets none, which
 * saves the render a quarter of its time. */
static void seed_mask(RegradeModel *model, guint index, const Look *look)
{
    CairLook *inverse = (CairLook *)(model->weights + model->heads.looks) + index;

    for (int node = 0; node < RG_NODES && !look->even; node++) {
        const int x = node % RG_KNOTS * (RG_THUMB - 1) / RG_SEGMENTS;
        const int y = node / RG_KNOTS * (RG_THUMB - 1) / RG_SEGMENTS;
        const float edge = look->mask[y * RG_THUMB + x];
        inverse->mask[0][node] = edge;
        inverse->mask[1][node] = 4 * edge * (1 - edge);
    }
}

static RegradeModel *open_model(const RgArchitecture *architecture, const char *path,
                                GError **error)
{
    g_autoptr(RegradeModel) model = g_str_equal(path, "built-in")
                                        ? rg_model_built_in(architecture->task, error)
                                        : rg_model_open(architecture->task, path, error);

    if (model && model->architecture != architecture)
        return RG_MODEL_FAULT("%s is a %s model, not a %s one", path, model->architecture->name,
                              architecture->name);
    return g_steal_pointer(&model);
}

/* Runs that went on from each other err on different pictures, and their mean on fewer. */
static RegradeModel *open_mean(const RgArchitecture *architecture, GStrv paths, GError **error)
{
    g_autoptr(RegradeModel) mean = open_model(architecture, paths[0], error);

    for (int n = 1; mean && paths[n]; n++) {
        g_autoptr(RegradeModel) next = open_model(architecture, paths[n], error);
        if (!next)
            return NULL;
        if (next->graph->weights != mean->graph->weights ||
            !g_strv_equal(regrade_model_looks(next), regrade_model_looks(mean)))
            return RG_MODEL_FAULT("%s and %s differ in their layers or looks, and so have no mean",
                                  paths[0], paths[n]);
        for (int i = 0; i < mean->graph->weights; i++)
            mean->weights[i] += (next->weights[i] - mean->weights[i]) / (float)(n + 1);
    }
    return g_steal_pointer(&mean);
}

static gboolean add_member(RegradeModel *ensemble, const char *architecture, const char *path,
                           GError **error)
{
    g_autoptr(RegradeModel) member = open_model(rg_architecture(architecture), path, error);

    for (guint i = 0; member && i < member->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(member->graph, i);
        const char *name = RG_NAME("%s.%s", architecture, parameter->name);
        memcpy(ensemble->weights + rg_graph_offset(ensemble->graph, name),
               member->weights + parameter->offset, (size_t)parameter->count * sizeof(float));
    }
    return member != NULL;
}

/* Only cair-video tells looks apart. With --pairs its one look is named after their folder. */
static GStrv look_names(const Options *options, const GPtrArray *looks)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    if (options->architecture->heads == RG_HEADS_CAIR && options->pairs) {
        g_autofree char *folder = g_canonicalize_filename(options->pairs, NULL);
        g_autofree char *name = g_filename_display_basename(folder);
        g_strv_builder_add(names, name);
    }
    for (guint i = 0; options->architecture->heads == RG_HEADS_CAIR && looks && i < looks->len; i++)
        g_strv_builder_add(names, ((const Look *)looks->pdata[i])->name);
    return g_strv_builder_end(names);
}

/* The mask of a look that is known only from pairs: a vignette is the likeliest. */
static void seed_vignette(RegradeModel *model)
{
    Look look = {0};

    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const float x = canvas_x(2 * cell) - 0.5f, y = canvas_y(2 * cell) - 0.5f;
        look.mask[cell] = 2 * (x * x + y * y);
    }
    seed_mask(model, 0, &look);
}

/* Makes DeepLPF start near the identity: from random weights a channel can start below the clamps,
 * where it has no gradient. The output adds the backbone's image up three times if there are both
 * kinds of local filter, and otherwise twice, so the weights divide by that. */
static void pass_picture_through(RegradeModel *model)
{
    const RgLpfDesign *design = &model->design;
    float (*weights)[3 * 3][RG_VECTOR] =
        (void *)(model->weights + rg_graph_offset(model->graph, "backbonenet.final_conv.weight"));

    memset(weights, 0, 3 * sizeof *weights);
    for (int c = 0; c < 3; c++) {
        weights[c][4][c] = design->graduated && design->elliptical ? 1.0f / 3 : 0.5f;
        model->weights[rg_graph_offset(model->graph, "backbonenet.final_conv.bias") + c] = 0;
    }
}

/* A run that release 0.1.0 began goes on with the network that it had, which has no dense head. */
static bool resumes_without_dense_head(const Options *options, RgLpfDesign *design)
{
    g_autofree char *checkpoint = g_strconcat(options->output, ".checkpoint", NULL);
    g_autoptr(RegradeModel) model = open_model(options->architecture, checkpoint, NULL);

    if (model)
        *design = model->design;
    return model && !design->dense;
}

RegradeModel *first_model(const Options *options, const GPtrArray *looks, GError **error)
{
    g_auto(GStrv) owned_names = look_names(options, looks);
    const char *const *names = (const char *const *)owned_names;
    g_autoptr(RegradeModel) model =
        options->from ? open_mean(options->architecture, options->from, error)
                      : rg_model_new(options->architecture, names, options->design, error);
    if (!model)
        return NULL;
    RgLpfDesign earlier;
    if (model->design.dense && resumes_without_dense_head(options, &earlier))
        return rg_model_new(options->architecture, names, earlier, error);
    if (!g_strv_equal(regrade_model_looks(model), names))
        return RG_MODEL_FAULT("%s knows other looks than %s", options->from[0],
                              looks ? options->looks : options->pairs);
    if (options->photos && !looks && model->architecture->image_to_image && !model->design.raw)
        return RG_MODEL_FAULT("with --photos lpf-unet needs --looks or --raw");
    if (options->from)
        return g_steal_pointer(&model);

    weights_fill(model, (guint32)options->seed);
    if (model->heads.kind == RG_HEADS_CAIR && looks)
        for (guint i = 0; i < looks->len; i++)
            seed_mask(model, i, looks->pdata[i]);
    else if (model->heads.kind == RG_HEADS_CAIR)
        seed_vignette(model);
    else if (model->architecture->image_to_image &&
             model->architecture->task == REGRADE_TASK_ENHANCE)
        pass_picture_through(model);
    if (options->members[0] && !(add_member(model, "cair-s", options->members[0], error) &&
                                 add_member(model, "cair-m", options->members[1], error)))
        return NULL;
    return g_steal_pointer(&model);
}

static void hold_outputs(Optimiser *optimiser, size_t offset, size_t size)
{
    optimiser_hold(optimiser, "heads", (int)(offset / sizeof(float)),
                   (int)((offset + size) / sizeof(float)));
}

/* A filter whose parameters are zero does nothing. A cubic filter of 10 terms keeps those
 * that depend on the pixel's value. */
static void leave_filters_out(Optimiser *optimiser, const RgLpfDesign *design)
{
    for (size_t c = 0; c < 3; c++)
        hold_outputs(optimiser, offsetof(LpfOutput, cubic) + c * LPF_CUBIC_TERMS * sizeof(float),
                     (size_t)(LPF_CUBIC_TERMS - design->cubic_terms) * sizeof(float));
    for (int i = 0; i < optimiser->model->heads.filters; i++)
        if (lpf_instance(i) >= (lpf_is_elliptical(i) ? design->elliptical : design->graduated))
            hold_outputs(optimiser, offsetof(LpfOutput, filter) + (size_t)i * sizeof(LpfFilter),
                         sizeof(LpfFilter));
}

static void keep_even_looks_even(Optimiser *optimiser)
{
    static const CairLook blank;
    const RegradeModel *model = optimiser->model;
    const CairLook *inverses = (const CairLook *)(model->weights + model->heads.looks);
    CairLook *moves = (CairLook *)(optimiser->moves + model->heads.looks);

    for (int i = 0; i < model->heads.classes - CAIR_FIRST_LOOK; i++)
        if (!memcmp((const void *)inverses[i].mask, (const void *)blank.mask, sizeof blank.mask))
            memset(moves[i].mask, 0, sizeof blank.mask);
}

gboolean leave_out(Optimiser *optimiser, const Options *options, GError **error)
{
    const RegradeModel *model = optimiser->model;

    if (model->heads.kind == RG_HEADS_LPF)
        leave_filters_out(optimiser, &model->design);
    else if (model->heads.kind == RG_HEADS_CAIR)
        keep_even_looks_even(optimiser);
    for (char **layer = options->without; layer && *layer; layer++)
        if (!optimiser_hold(optimiser, *layer, 0, G_MAXINT))
            return RG_MODEL_FAULT("%s has no layer named \"%s\"", model->architecture->name,
                                  *layer) != NULL;
    return TRUE;
}
