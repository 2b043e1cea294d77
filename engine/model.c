#include "model.h"

#include <string.h>

#define FORMAT_VERSION "1"

static const RgArchitecture architectures[] = {
    {"lpf-video", REGRADE_TASK_ENHANCE, RG_HEADS_LPF, rg_lpf_video},
    {"cair-video", REGRADE_TASK_UNFILTER, RG_HEADS_CAIR, rg_cair_video},
    {"deeplpf", REGRADE_TASK_ENHANCE, RG_HEADS_FITTED, NULL, rg_deeplpf, 32,
     "backbonenet.final_conv.weight"},
    {"lpf-unet", REGRADE_TASK_ENHANCE, RG_HEADS_FITTED, NULL, rg_lpf_unet, 32},
    {"cair-s", REGRADE_TASK_UNFILTER, RG_HEADS_FITTED, NULL, rg_cair_s, 1,
     "color_attention.head.0.weight"},
    {"cair-m", REGRADE_TASK_UNFILTER, RG_HEADS_FITTED, NULL, rg_cair_m, 33, "first_intro.weight"},
    {"cair-ensemble", REGRADE_TASK_UNFILTER, RG_HEADS_FITTED, NULL, rg_cair_ensemble, 33,
     "ensemble.0.beta"},
};

const RgArchitecture *rg_architecture(const char *name)
{
    for (gsize i = 0; name && i < G_N_ELEMENTS(architectures); i++)
        if (!g_ascii_strcasecmp(name, architectures[i].name))
            return &architectures[i];
    return NULL;
}

float *rg_floats_new(gsize count)
{
    return g_aligned_alloc0(MAX(count, 1), sizeof(float), 64);
}

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL, __VA_ARGS__), NULL)

/* The `look` setting must tell every name from the others and from its own words. */
static const char *unusable_name(const char *const *looks)
{
    for (int i = 0; looks[i]; i++) {
        g_autofree char *name = g_utf8_casefold(looks[i], -1);
        if (!name[0] || strchr(name, '\n') ||
            g_strv_contains((const char *const[]){"auto", "none", "unknown", NULL}, name))
            return looks[i];
        for (int j = 0; j < i; j++) {
            g_autofree char *other = g_utf8_casefold(looks[j], -1);
            if (g_str_equal(name, other))
                return looks[i];
        }
    }
    return NULL;
}

RgGraph *rg_model_graph(const RegradeModel *model, int height, int width, RgPictureOptions options,
                        GError **error)
{
    const RgArchitecture *architecture = model->architecture;

    if (MIN(height, width) < architecture->least_side) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "The picture is %dx%d, and %s needs at least %d pixels on each side", width,
                    height, architecture->name, architecture->least_side);
        return NULL;
    }
    RgGraph *graph = rg_picture_graph_new(height, width);
    const unsigned turn = options.orientation;

    options.design = model->design;
    const RgTensor result = architecture->network(
        graph, turn ? rg_mix(graph, graph->input, turn, 1, RG_NO_TENSOR) : graph->input, &options);
    if (turn)
        rg_mix(graph, result, rg_orientation_inverse(turn), 1, RG_NO_TENSOR);
    return graph;
}

RegradeModel *rg_model_new(const RgArchitecture *architecture, const char *const *looks,
                           gboolean local, GError **error)
{
    return rg_model_new_designed(architecture, looks,
                                 local ? RG_LPF_AS_RELEASED : RG_LPF_WITHOUT_FILTERS, error);
}

RegradeModel *rg_model_new_designed(const RgArchitecture *architecture, const char *const *looks,
                                    RgLpfDesign design, GError **error)
{
    const bool local = design.cubic_terms || design.graduated || design.elliptical;
    const int most = architecture->heads == RG_HEADS_CAIR ? CAIR_MAX_CLASSES - CAIR_FIRST_LOOK : 0;
    const int count = (int)g_strv_length((char **)looks);

    if (count > most || (most && !count))
        return FAIL("%s takes %d to %d looks, not %d", architecture->name, !!most, most, count);
    const char *name = unusable_name(looks);
    if (name)
        return FAIL("a look cannot be named \"%s\": that is empty, reserved or taken", name);
    if (!rg_design_check(design, error))
        return NULL;

    RegradeModel *model = g_new0(RegradeModel, 1);
    g_atomic_ref_count_init(&model->references);
    model->architecture = architecture;
    model->looks = g_strdupv((char **)looks);
    model->heads =
        (RgHeads){architecture->heads, .local = local, .classes = CAIR_FIRST_LOOK + count};
    model->design = design;
    model->graph = architecture->build
                       ? architecture->build(&model->heads, &design)
                       : rg_model_graph(model, RG_THUMB, RG_THUMB, (RgPictureOptions){0}, NULL);
    model->weights = rg_floats_new((gsize)model->graph->weights);
    return model;
}

float *rg_model_get_parameter(const RegradeModel *model, const RgParameter *parameter)
{
    const int count = rg_parameter_values(parameter);
    float *values = g_new(float, count);

    for (int i = 0; i < count; i++)
        values[i] = model->weights[rg_parameter_place(parameter, i)];
    return values;
}

void rg_model_set_parameter(RegradeModel *model, const RgParameter *parameter, const float *values)
{
    for (int i = 0, count = rg_parameter_values(parameter); i < count; i++)
        model->weights[rg_parameter_place(parameter, i)] = values[i];
}

gboolean rg_model_read_weights(RegradeModel *model, const RgTensorFile *file, GError **error)
{
    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        g_autofree float *values = g_new(float, rg_parameter_values(parameter));
        if (!rg_tensor_file_read(file, parameter->name, parameter->shape, parameter->rank, values,
                                 error))
            return FALSE;
        rg_model_set_parameter(model, parameter, values);
    }
    return TRUE;
}

/* An empty model for one of the authors' checkpoints. */
static RegradeModel *recognise(const RgTensorFile *file, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(architectures); i++) {
        const RgArchitecture *architecture = &architectures[i];
        if (!architecture->telltale || !rg_tensor_file_has(file, architecture->telltale))
            continue;
        if (architecture->network == rg_cair_ensemble &&
            !rg_tensor_file_has(file, RG_CAIR_S_PREFIX "intro.weight"))
            return FAIL("it is CAIR's ensemble network alone; the file must also hold CAIR-S and "
                        "CAIR-M, their names prefixed with \"" RG_CAIR_S_PREFIX
                        "\" and \"" RG_CAIR_M_PREFIX "\"");
        return rg_model_new(architecture, (const char *const[]){NULL}, TRUE, error);
    }
    return FAIL("its metadata names no Regrade architecture, and its tensors are not named as "
                "those of DeepLPF or CAIR");
}

/* An empty model as the file describes it. */
static RegradeModel *model_for(const RgTensorFile *file, GError **error)
{
    const char *version = rg_tensor_file_metadata(file, "regrade.version");
    const char *name = rg_tensor_file_metadata(file, "regrade.architecture");
    const char *look_lines = rg_tensor_file_metadata(file, "regrade.looks");
    const bool local = g_strcmp0(rg_tensor_file_metadata(file, "regrade.filters"), "none") != 0;
    RgLpfDesign design = local ? RG_LPF_AS_RELEASED : RG_LPF_WITHOUT_FILTERS;

    if (!version || !name)
        return recognise(file, error);
    if (!g_str_equal(version, FORMAT_VERSION))
        return FAIL("its format version is %s, and this release reads " FORMAT_VERSION, version);
    if (!rg_architecture(name))
        return FAIL("its architecture, \"%s\", is unknown to this release", name);
    if (look_lines && !g_utf8_validate(look_lines, -1, NULL))
        return FAIL("the names of its looks are not UTF-8");

    g_auto(GStrv) looks = g_strsplit(look_lines ? look_lines : "", "\n", CAIR_MAX_CLASSES);
    return rg_design_read(&design, file, error)
               ? rg_model_new_designed(rg_architecture(name), (const char *const *)looks, design,
                                       error)
               : NULL;
}

static RegradeModel *model_read(const RgTensorFile *file, GError **error)
{
    g_autoptr(RegradeModel) model = model_for(file, error);
    return model && rg_model_read_weights(model, file, error) ? g_steal_pointer(&model) : NULL;
}

RegradeModel *rg_model_parse(RegradeTask task, GBytes *bytes, GError **error)
{
    static const char *const purposes[] = {
        [REGRADE_TASK_ENHANCE] = "enhancing", [REGRADE_TASK_UNFILTER] = "removing looks"};
    g_autoptr(RgTensorFile) file = rg_tensor_file_parse(bytes, error);
    g_autoptr(RegradeModel) model = file ? model_read(file, error) : NULL;

    if (model && model->architecture->task != task)
        return FAIL("it is a %s model, which is for %s, not for %s", model->architecture->name,
                    purposes[model->architecture->task], purposes[task]);
    return g_steal_pointer(&model);
}

RegradeModel *rg_model_open(RegradeTask task, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = rg_tensor_file_load(path, error);
    RegradeModel *model = bytes ? rg_model_parse(task, bytes, error) : NULL;

    if (!model) {
        g_autofree char *name = g_filename_display_name(path);
        g_prefix_error(error, "Cannot use the model \"%s\": ", name);
    }
    return model;
}

void rg_model_write(const RegradeModel *model, RgTensorWriter *writer)
{
    g_autofree char *look_lines = g_strjoinv("\n", model->looks);

    rg_tensor_writer_set_metadata(writer, "regrade.version", FORMAT_VERSION);
    rg_tensor_writer_set_metadata(writer, "regrade.architecture", model->architecture->name);
    if (model->heads.kind == RG_HEADS_CAIR)
        rg_tensor_writer_set_metadata(writer, "regrade.looks", look_lines);
    else if (model->heads.kind == RG_HEADS_LPF)
        rg_tensor_writer_set_metadata(writer, "regrade.filters",
                                      model->heads.local ? "all" : "none");
    rg_design_write(model->design, writer);
    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        g_autofree float *values = rg_model_get_parameter(model, parameter);
        rg_tensor_writer_add(writer, parameter->name, parameter->shape, parameter->rank, values);
    }
}

/* The models that were passed to rg_model_share() and are still alive. */
static GSList *shared_models;
G_LOCK_DEFINE_STATIC(shared_models);

static int compare_models(const void *first, const void *second)
{
    const RegradeModel *a = first, *b = second;

    return a->architecture != b->architecture ||
           memcmp(&a->design, &b->design, sizeof a->design) != 0 ||
           !g_strv_equal(regrade_model_looks(a), regrade_model_looks(b)) ||
           memcmp(a->weights, b->weights, (size_t)a->graph->weights * sizeof(float)) != 0;
}

RegradeModel *rg_model_share(RegradeModel *model)
{
    G_LOCK(shared_models);
    const GSList *same = g_slist_find_custom(shared_models, model, compare_models);
    RegradeModel *shared = regrade_model_ref(same ? same->data : model);
    if (!same)
        shared_models = g_slist_prepend(shared_models, model);
    G_UNLOCK(shared_models);
    regrade_model_unref(model);
    return shared;
}

RegradeModel *rg_model_shared_built_in(RegradeTask task)
{
    RegradeModel *found = NULL;

    G_LOCK(shared_models);
    for (const GSList *link = shared_models; link && !found; link = link->next) {
        RegradeModel *model = link->data;
        if (model->built_in && model->architecture->task == task)
            found = regrade_model_ref(model);
    }
    G_UNLOCK(shared_models);
    return found;
}

RegradeModel *regrade_model_ref(RegradeModel *model)
{
    g_atomic_ref_count_inc(&model->references);
    return model;
}

void regrade_model_unref(RegradeModel *model)
{
    G_LOCK(shared_models);
    const gboolean last = g_atomic_ref_count_dec(&model->references);
    if (last)
        shared_models = g_slist_remove(shared_models, model);
    G_UNLOCK(shared_models);
    if (!last)
        return;
    g_strfreev(model->looks);
    rg_graph_free(model->graph);
    g_aligned_free(model->weights);
    g_free(model);
}

const char *const *regrade_model_looks(const RegradeModel *model)
{
    return (const char *const *)model->looks;
}

const char *rg_model_class_name(const RegradeModel *model, int look_class)
{
    return look_class == CAIR_NONE      ? "none"
           : look_class == CAIR_UNKNOWN ? "unknown"
                                        : model->looks[look_class - CAIR_FIRST_LOOK];
}

gboolean rg_model_find_class(const RegradeModel *model, const char *name, int *look_class,
                             GError **error)
{
    g_autofree char *typed = g_utf8_make_valid(name ? name : "", -1);
    g_autofree char *wanted = g_utf8_casefold(g_strstrip(typed), -1);

    *look_class = -1;
    if (!wanted[0] || g_str_equal(wanted, "auto") || model->heads.kind != RG_HEADS_CAIR)
        return TRUE;
    for (int i = CAIR_NONE; i < model->heads.classes; i++) {
        g_autofree char *known = g_utf8_casefold(rg_model_class_name(model, i), -1);
        if (i != CAIR_UNKNOWN && g_str_equal(known, wanted)) {
            *look_class = i;
            return TRUE;
        }
    }
    g_autofree char *list = g_strjoinv(", ", model->looks);
    g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                "The model knows no look named \"%s\". Use auto, none or one of: %s", typed, list);
    return FALSE;
}
