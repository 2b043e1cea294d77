/* Loads models, and makes streams that load the same one share it, on the GPU too. */
#include "embed.h"
#include "model.h"
#include "models-stamp.h"

RG_EMBED(rg_lpf_video_file, RG_MODELS "/lpf-video.safetensors");
RG_EMBED(rg_cair_video_file, RG_MODELS "/cair-video.safetensors");

RegradeModel *rg_model_built_in(RegradeTask task, GError **error)
{
    const char *start = task == REGRADE_TASK_ENHANCE ? rg_lpf_video_file : rg_cair_video_file;
    const char *end = task == REGRADE_TASK_ENHANCE ? rg_lpf_video_file_end : rg_cair_video_file_end;
    g_autoptr(GBytes) bytes = g_bytes_new_static(start, (guintptr)end - (guintptr)start);

    return rg_model_parse(task, bytes, error);
}

RegradeModel *regrade_model_load(RegradeTask task, const char *path, GError **error)
{
    g_return_val_if_fail(task == REGRADE_TASK_ENHANCE || task == REGRADE_TASK_UNFILTER, NULL);

    RegradeModel *model = path ? NULL : rg_model_shared_built_in(task);
    if (model)
        return model;
    model = path ? rg_model_open(task, path, error) : rg_model_built_in(task, error);
    if (!model)
        return NULL;
    model->built_in = !path;
    return rg_model_share(model);
}
