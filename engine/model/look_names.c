/* The names of a model's looks, and the classes that they stand for. */
#include "model.h"

const char *rg_unusable_look_name(const char *const *looks)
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
