/* GThreadPool cannot wait for a batch of tasks, and keeps idle threads around for the whole
 * process. */
#include "workers.h"

struct RgWorkers {
    GMutex lock;
    GCond work_came, work_done;
    GPtrArray *helpers;
    RgTask task;
    void *data;
    int count, next, unfinished;
    gboolean closing;
};

/* Called, and returns, with the lock held. */
static void take_tasks(RgWorkers *workers)
{
    while (workers->next < workers->count) {
        const int index = workers->next++;
        g_mutex_unlock(&workers->lock);
        workers->task(workers->data, index);
        g_mutex_lock(&workers->lock);
        if (!--workers->unfinished)
            g_cond_signal(&workers->work_done);
    }
}

static void *help(void *data)
{
    RgWorkers *workers = data;

    g_mutex_lock(&workers->lock);
    for (take_tasks(workers); !workers->closing; take_tasks(workers))
        g_cond_wait(&workers->work_came, &workers->lock);
    g_mutex_unlock(&workers->lock);
    return NULL;
}

RgWorkers *rg_workers_new(int threads)
{
    RgWorkers *workers = g_new0(RgWorkers, 1);

    g_mutex_init(&workers->lock);
    g_cond_init(&workers->work_came);
    g_cond_init(&workers->work_done);
    workers->helpers = g_ptr_array_new();
    for (int i = 1; i < threads; i++)
        g_ptr_array_add(workers->helpers, g_thread_new("regrade", help, workers));
    return workers;
}

void rg_workers_free(RgWorkers *workers)
{
    g_mutex_lock(&workers->lock);
    workers->closing = TRUE;
    g_cond_broadcast(&workers->work_came);
    g_mutex_unlock(&workers->lock);
    for (guint i = 0; i < workers->helpers->len; i++)
        g_thread_join(workers->helpers->pdata[i]);
    g_ptr_array_unref(workers->helpers);
    g_cond_clear(&workers->work_came);
    g_cond_clear(&workers->work_done);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}

int rg_workers_threads(const RgWorkers *workers)
{
    return (int)workers->helpers->len + 1;
}

void rg_workers_run(RgWorkers *workers, int count, RgTask task, void *data)
{
    g_mutex_lock(&workers->lock);
    workers->task = task;
    workers->data = data;
    workers->count = workers->unfinished = count;
    workers->next = 0;
    if (count > 1)
        g_cond_broadcast(&workers->work_came);
    take_tasks(workers);
    while (workers->unfinished)
        g_cond_wait(&workers->work_done, &workers->lock);
    g_mutex_unlock(&workers->lock);
}
