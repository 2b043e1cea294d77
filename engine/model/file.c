/* A model as a safetensors file: see docs/formats.md. */
#include "model.h"

/* Version 2 is an lpf-video with a dense head. Any other model is written as version 1, which
 * earlier releases read too. */
#define PLAIN_VERSION "1"
#define DENSE_VERSION "2"

alignas(16) static const unsigned char lpf_video_file[] = {
#embed "../../models/lpf-video.safetensors"
};
alignas(16) static const unsigned char cair_video_file[] = {
#embed "../../models/cair-video.safetensors"
};

gboolean rg_model_read_weights(RegradeModel *model, const RgTensorFile *file, GError **error)
{
    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        const int count = rg_parameter_values(parameter);
        g_autofree float *values = g_new(float, count);
        if (!rg_tensor_file_read(file, parameter->name, parameter->shape, parameter->rank, values,
                                 error))
            return FALSE;
        for (int j = 0; j < count; j++)
            model->weights[rg_parameter_place(parameter, j)] = values[j];
    }
    return TRUE;
}

/* An empty model as the file describes it. */
static RegradeModel *model_for(const RgTensorFile *file, GError **error)
{
    const char *version = rg_tensor_file_metadata(file, "regrade.version");
    const char *name = rg_tensor_file_metadata(file, "regrade.architecture");
    const char *look_lines = rg_tensor_file_metadata(file, "regrade.looks");
    const bool local = g_strcmp0(rg_tensor_file_metadata(file, "regrade.filters"), "none") != 0;
    RgLpfDesign design = local ? RG_LPF_AS_RELEASED : RG_LPF_WITHOUT_FILTERS;

    if (!version || !name) {
        const RgArchitecture *architecture = rg_architecture_recognise(file, error);
        return architecture ? rg_model_new(architecture, (const char *const[]){NULL},
                                           RG_LPF_AS_RELEASED, error)
                            : NULL;
    }
    if (!g_str_equal(version, PLAIN_VERSION) && !g_str_equal(version, DENSE_VERSION))
        return RG_MODEL_FAULT("its format version is %s, and this release reads " PLAIN_VERSION
                              " and " DENSE_VERSION,
                              version);
    if (!rg_architecture(name))
        return RG_MODEL_FAULT("its architecture, \"%s\", is unknown to this release", name);
    if (look_lines && !g_utf8_validate(look_lines, -1, NULL))
        return RG_MODEL_FAULT("the names of its looks are not UTF-8");

    design.dense =
        g_str_equal(version, DENSE_VERSION) && rg_architecture(name)->heads == RG_HEADS_LPF;
    g_auto(GStrv) looks = g_strsplit(look_lines ? look_lines : "", "\n", CAIR_MAX_CLASSES);
    return rg_design_read(&design, file, error)
               ? rg_model_new(rg_architecture(name), (const char *const *)looks, design, error)
               : NULL;
}

RegradeModel *rg_model_parse(RegradeTask task, GBytes *bytes, GError **error)
{
    static const char *const purposes[] = {[REGRADE_TASK_ENHANCE] = "enhancing",
                                           [REGRADE_TASK_UNFILTER] = "removing looks"};
    g_autoptr(RgTensorFile) file = rg_tensor_file_parse(bytes, error);
    g_autoptr(RegradeModel) model = file ? model_for(file, error) : NULL;

    if (!model || !rg_model_read_weights(model, file, error))
        return NULL;
    if (model->architecture->task != task)
        return RG_MODEL_FAULT("it is a %s model, which is for %s, not for %s",
                              model->architecture->name, purposes[model->architecture->task],
                              purposes[task]);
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

RegradeModel *rg_model_built_in(RegradeTask task, GError **error)
{
    g_autoptr(GBytes) bytes = task == REGRADE_TASK_ENHANCE
                                  ? g_bytes_new_static(lpf_video_file, sizeof lpf_video_file)
                                  : g_bytes_new_static(cair_video_file, sizeof cair_video_file);

    return rg_model_parse(task, bytes, error);
}

void rg_model_write(const RegradeModel *model, RgTensorWriter *writer)
{
    g_autofree char *look_lines = g_strjoinv("\n", model->looks);

    rg_tensor_writer_set_metadata(writer, "regrade.version",
                                  model->design.dense ? DENSE_VERSION : PLAIN_VERSION);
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
