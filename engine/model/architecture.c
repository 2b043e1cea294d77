#include "architecture.h"

static const RgArchitecture architectures[] = {
    {"lpf-video", REGRADE_TASK_ENHANCE, RG_HEADS_LPF, rg_lpf_video},
    {"cair-video", REGRADE_TASK_UNFILTER, RG_HEADS_CAIR, rg_cair_video},
    {"deeplpf", REGRADE_TASK_ENHANCE, RG_HEADS_FITTED, rg_deeplpf, true, 32,
     "backbonenet.final_conv.weight"},
    {"lpf-unet", REGRADE_TASK_ENHANCE, RG_HEADS_FITTED, rg_lpf_unet, true, 32},
    {"cair-s", REGRADE_TASK_UNFILTER, RG_HEADS_FITTED, rg_cair_s, true, 1,
     "color_attention.head.0.weight"},
    {"cair-m", REGRADE_TASK_UNFILTER, RG_HEADS_FITTED, rg_cair_m, true, 33, "first_intro.weight"},
    {"cair-ensemble", REGRADE_TASK_UNFILTER, RG_HEADS_FITTED, rg_cair_ensemble, true, 33,
     "ensemble.0.beta"},
};

const RgArchitecture *rg_architecture(const char *name)
{
    for (gsize i = 0; name && i < G_N_ELEMENTS(architectures); i++)
        if (!g_ascii_strcasecmp(name, architectures[i].name))
            return &architectures[i];
    return NULL;
}

const RgArchitecture *rg_architecture_recognise(const RgTensorFile *file, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(architectures); i++) {
        const RgArchitecture *architecture = &architectures[i];
        if (!architecture->telltale || !rg_tensor_file_has(file, architecture->telltale))
            continue;
        if (architecture->network == rg_cair_ensemble &&
            !rg_tensor_file_has(file, RG_CAIR_S_PREFIX "intro.weight"))
            return RG_MODEL_FAULT(
                "it is CAIR's ensemble network alone; the file must also hold CAIR-S and "
                "CAIR-M, their names prefixed with \"" RG_CAIR_S_PREFIX "\" and \"" RG_CAIR_M_PREFIX
                "\"");
        return architecture;
    }
    return RG_MODEL_FAULT(
        "its metadata names no Regrade architecture, and its tensors are not named as "
        "those of DeepLPF or CAIR");
}
