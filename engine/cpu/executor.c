/* Threads share each operation out in strips. The strips do not depend on how many threads there
 * are, and so neither does the result. */
#include "engine/executor.h"

#include "kernels/cpu.h"
#include "kernels/layers/forward.h"
#include "workers.h"

#include <stdlib.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

typedef struct CpuExecutor CpuExecutor;
typedef void Work(const CpuExecutor *self, int thread, int first, int end);

struct CpuExecutor {
    RgExecutor base;
    const RgLayerKernels *kernels;
    RgWorkers *workers;
    float *patches; /* a strip of them for each thread */
    gsize patch_values;

    /* The work that the threads are sharing. */
    Work *work;
    int tasks;
    const RgOp *op;
    RgFrameJob job;
};

static void take_strips(void *data, int thread)
{
    const CpuExecutor *self = data;
    const int stride = RG_STRIP * rg_workers_threads(self->workers);

    for (int first = thread * RG_STRIP; first < self->tasks; first += stride)
        self->work(self, thread, first, MIN(first + RG_STRIP, self->tasks));
}

static void share_out(CpuExecutor *self, Work *work, int tasks)
{
    self->work = work;
    self->tasks = tasks;
    rg_workers_run(self->workers,
                   MIN(rg_workers_threads(self->workers), (tasks - 1) / RG_STRIP + 1), take_strips,
                   self);
}

static void forward(const CpuExecutor *self, int thread, int first, int end)
{
    self->kernels->forward(self->op, &self->base.memory, first, end,
                           self->patches + (gsize)thread * self->patch_values);
}

static void unpack(const CpuExecutor *self, G_GNUC_UNUSED int thread, int first, int end)
{
    for (int block = first; block < end; block++)
        rg_unpack_block(&self->job, &self->base.memory, block);
}

static void pack(const CpuExecutor *self, G_GNUC_UNUSED int thread, int first, int end)
{
    for (int block = first; block < end; block++)
        rg_pack_block(&self->job, &self->base.memory, block);
}

static void use_threads(CpuExecutor *self, int threads)
{
    if (self->workers && rg_workers_threads(self->workers) == threads)
        return;
    g_clear_pointer(&self->workers, rg_workers_free);
    g_aligned_free(self->patches);
    self->workers = rg_workers_new(threads);
    self->patches = g_aligned_alloc((gsize)threads * self->patch_values, sizeof(float), CACHE_LINE);
}

static void run_graph(CpuExecutor *self)
{
    for (guint i = 0; i < self->base.graph->ops->len; i++) {
        self->op = rg_graph_op(self->base.graph, i);
        share_out(self, forward, rg_op_tasks(self->op, self->base.memory.batch));
    }
}

static gboolean run(RgExecutor *base, const float *input, int threads, G_GNUC_UNUSED GError **error)
{
    CpuExecutor *self = (CpuExecutor *)base;
    const RgTensor *tensor = &self->base.graph->input;

    use_threads(self, threads);
    if (input)
        memcpy(rg_pixel(&base->memory, tensor, 0), input, rg_tensor_bytes(tensor));
    run_graph(self);
    return TRUE;
}

static gboolean read_tensor(RgExecutor *base, const RgTensor *tensor, float *values,
                            G_GNUC_UNUSED GError **error)
{
    memcpy(values, rg_pixel(&base->memory, tensor, 0), rg_tensor_bytes(tensor));
    return TRUE;
}

static gboolean render(RgExecutor *base, const RgRenderJob *job, G_GNUC_UNUSED RgWhere where,
                       int threads, G_GNUC_UNUSED GError **error)
{
    CpuExecutor *self = (CpuExecutor *)base;

    use_threads(self, threads);
    self->job = rg_frame_job(self->base.graph, job);
    share_out(self, unpack, rg_block_count(&job->in));
    run_graph(self);
    share_out(self, pack, rg_block_count(&job->in));
    return TRUE;
}

static void executor_free(RgExecutor *base)
{
    CpuExecutor *self = (CpuExecutor *)base;

    g_clear_pointer(&self->workers, rg_workers_free);
    g_aligned_free(self->patches);
    free(self->base.memory.values);
    g_free(self);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): an RgMemory may be written to */
RgExecutor *rg_cpu_executor_new_batched(const RgGraph *graph, float *weights, int batch,
                                        GError **error)
{
    const gsize size = (gsize)graph->values * (gsize)batch * sizeof(float);
    /* The kernel would grant more than there is, and kill the process when it is used. */
    const gsize installed = (gsize)sysconf(_SC_PHYS_PAGES) * (gsize)sysconf(_SC_PAGESIZE);
    float *values = size < installed ? aligned_alloc(CACHE_LINE, size) : NULL;

    if (!values) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "At %dx%d the network needs %.1f GB, which this machine cannot give",
                    graph->input.width, graph->input.height, (double)size / 1e9);
        return NULL;
    }
    CpuExecutor *self = g_new(CpuExecutor, 1);
    *self =
        (CpuExecutor){{graph, {values, weights, batch}, run, read_tensor, render, executor_free},
                      rg_kernels()->layers,
                      .patch_values = RG_STRIP * (gsize)graph->largest_patch};
    return &self->base;
}

RgExecutor *rg_cpu_executor_new(const RgGraph *graph, float *weights, G_GNUC_UNUSED bool half,
                                G_GNUC_UNUSED const RegradeOptions *options, GError **error)
{
    return rg_cpu_executor_new_batched(graph, weights, 1, error);
}
