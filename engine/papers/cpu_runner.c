/* Threads share each operation out in strips. The strips do not depend on how many threads there
 * are, and so neither does the result. */
#include "engine/cpu_network.h"
#include "engine/workers.h"
#include "kernels/picture/cpu.h"
#include "runner.h"

#include <stdlib.h>
#include <unistd.h>

enum { STRIP = 512 /* tasks: a convolution's patches stay in the cache */ };

typedef struct CpuRunner CpuRunner;
typedef void Work(const CpuRunner *self, int thread, int first, int end);

struct CpuRunner {
    RgRunner base;
    const RgGraph *graph;
    RgMemory memory;
    RgWorkers *workers;
    float *patches; /* a strip of them for each thread */
    gsize patch_values;

    /* What is being done. */
    Work *work;
    int tasks;
    const RgOp *op;
    RgPictureJob job;
};

static void take_strips(void *data, int thread)
{
    const CpuRunner *self = data;
    const int stride = STRIP * rg_workers_threads(self->workers);

    for (int first = thread * STRIP; first < self->tasks; first += stride)
        self->work(self, thread, first, MIN(first + STRIP, self->tasks));
}

static void share_out(CpuRunner *self, Work *work, int tasks)
{
    self->work = work;
    self->tasks = tasks;
    rg_workers_run(self->workers, MIN(rg_workers_threads(self->workers), (tasks - 1) / STRIP + 1),
                   take_strips, self);
}

static void forward(const CpuRunner *self, int thread, int first, int end)
{
    rg_cpu_picture_step(self->op, &self->memory, first, end,
                        self->patches + (gsize)thread * self->patch_values);
}

static void unpack(const CpuRunner *self, G_GNUC_UNUSED int thread, int first, int end)
{
    rg_picture_unpack(&self->job, &self->memory, first, end);
}

static void pack(const CpuRunner *self, G_GNUC_UNUSED int thread, int first, int end)
{
    rg_picture_pack(&self->job, &self->memory, first, end);
}

static void use_threads(CpuRunner *self, int threads)
{
    if (self->workers && rg_workers_threads(self->workers) == threads)
        return;
    g_clear_pointer(&self->workers, rg_workers_free);
    g_aligned_free(self->patches);
    self->workers = rg_workers_new(threads);
    self->patches = rg_floats_new((gsize)threads * self->patch_values);
}

static void run_graph(CpuRunner *self)
{
    for (guint i = 0; i < self->graph->ops->len; i++) {
        self->op = rg_graph_op(self->graph, i);
        share_out(self, forward, rg_picture_tasks(self->op, 1));
    }
}

static gboolean run(RgRunner *base, const float *input, int threads, G_GNUC_UNUSED GError **error)
{
    CpuRunner *self = (CpuRunner *)base;
    const RgTensor *tensor = &self->graph->input;

    use_threads(self, threads);
    memcpy(rg_pixel(&self->memory, tensor, 0), input, rg_tensor_bytes(tensor));
    run_graph(self);
    return TRUE;
}

static gboolean read_tensor(RgRunner *base, const RgTensor *tensor, float *values,
                            G_GNUC_UNUSED GError **error)
{
    memcpy(values, rg_pixel(&((CpuRunner *)base)->memory, tensor, 0), rg_tensor_bytes(tensor));
    return TRUE;
}

static gboolean render(RgRunner *base, const RgRenderJob *job, G_GNUC_UNUSED RgWhere where,
                       int threads, G_GNUC_UNUSED GError **error)
{
    CpuRunner *self = (CpuRunner *)base;

    use_threads(self, threads);
    self->job = rg_picture_job(self->graph, job);
    share_out(self, unpack, rg_site_count(&job->in));
    run_graph(self);
    share_out(self, pack, rg_site_count(&job->in));
    return TRUE;
}

static void runner_free(RgRunner *base)
{
    CpuRunner *self = (CpuRunner *)base;

    g_clear_pointer(&self->workers, rg_workers_free);
    g_aligned_free(self->patches);
    free(self->memory.values);
    g_free(self);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is RgRunnerNew */
RgRunner *rg_cpu_runner_new(const RgGraph *graph, float *weights, G_GNUC_UNUSED bool half,
                            G_GNUC_UNUSED const RegradeOptions *options, GError **error)
{
    const gsize size = (gsize)graph->values * sizeof(float);
    /* The kernel would grant more than there is, and kill the process when it is used. */
    const gsize installed = (gsize)sysconf(_SC_PHYS_PAGES) * (gsize)sysconf(_SC_PAGESIZE);
    float *values = size < installed ? aligned_alloc(64, size) : NULL;

    if (!values) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "At %dx%d the network needs %.1f GB, which this machine cannot give",
                    graph->input.width, graph->input.height, (double)size / 1e9);
        return NULL;
    }
    CpuRunner *self = g_new(CpuRunner, 1);
    *self = (CpuRunner){{run, read_tensor, render, runner_free}, graph, {values, weights, 1}};
    for (guint i = 0; i < graph->ops->len; i++)
        if (rg_graph_op(graph, i)->kind == RG_OP_CONV)
            self->patch_values =
                MAX(self->patch_values, (gsize)STRIP * (gsize)rg_patch_size(rg_graph_op(graph, i)));
    return &self->base;
}
