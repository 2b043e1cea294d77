/* Loads models, and makes streams that load the same one share it, on the GPU too. */
#include "model.h"

/* The models that have been loaded and are still alive. */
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

/* Returns the model, or an equal one that is in use already. */
static RegradeModel *share(RegradeModel *model)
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

/* The built-in model, if that is in use already; or NULL. */
static RegradeModel *shared_built_in(RegradeTask task)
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

RegradeModel *regrade_model_load(RegradeTask task, const char *path, GError **error)
{
    g_return_val_if_fail(task == REGRADE_TASK_ENHANCE || task == REGRADE_TASK_UNFILTER, NULL);

    RegradeModel *model = path ? NULL : shared_built_in(task);
    if (model)
        return model;
    model = path ? rg_model_open(task, path, error) : rg_model_built_in(task, error);
    if (!model)
        return NULL;
    model->built_in = !path;
    return share(model);
}
