/* A stand-in for the CUDA module that does its work on the CPU, until it fails on request.
 *
 * REGRADE_FAULT is "start", "analyse N" or "render N": the Nth such call fails, and so does every
 * call after it, as with a lost device. A failing render first spoils its output. */
#include "engine/backend.h"

#include <string.h>

typedef struct {
    RgBackend base;
    RgBackend *cpu;
    char *fault;
    int analyses, renders;
    gboolean lost;
} Faulty;

static gboolean fails(Faulty *self, const char *call, int count, GError **error)
{
    g_autofree char *now = g_strdup_printf("%s %d", call, count);

    self->lost |= g_str_equal(now, self->fault);
    if (self->lost)
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA,
                    "CUDA failed: injected loss of the device");
    return self->lost;
}

static gboolean analyse(RgBackend *base, const RgFrame *frame, RgWhere where, const RgCues *cues,
                        RgStatus *status, GError **error)
{
    Faulty *self = (Faulty *)base;
    return !fails(self, "analyse", ++self->analyses, error) &&
           self->cpu->analyse(self->cpu, frame, where, cues, status, error);
}

static gboolean render(RgBackend *base, RgRenderJob *job, RgWhere where, int threads,
                       GError **error)
{
    Faulty *self = (Faulty *)base;

    if (!fails(self, "render", ++self->renders, error))
        return self->cpu->render(self->cpu, job, where, threads, error);
    memset(job->out.data[0], 0xff, (size_t)job->in.width);
    return FALSE;
}

static gboolean pin(G_GNUC_UNUSED RegradePinner *self, G_GNUC_UNUSED void *pages,
                    G_GNUC_UNUSED gsize size)
{
    return FALSE;
}

static void pinner_free(RegradePinner *self)
{
    g_free(self);
}

static RegradePinner *pinner_new(G_GNUC_UNUSED RgBackend *base)
{
    return g_memdup2(&(RegradePinner){.pin = pin, .free = pinner_free}, sizeof(RegradePinner));
}

static void faulty_free(RgBackend *base)
{
    Faulty *self = (Faulty *)base;

    self->cpu->free(self->cpu);
    g_free(self->fault);
    g_free(self);
}

RgBackend *rg_cuda_backend_new(const RegradeModel *model, const RegradeOptions *options,
                               GError **error)
{
    const char *fault = g_getenv("REGRADE_FAULT");

    if (!g_strcmp0(fault, "start")) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA,
                    "CUDA failed: injected lack of memory");
        return NULL;
    }
    Faulty *self = g_new0(Faulty, 1);
    self->cpu = rg_cpu_backend_new(model, options, error);
    self->fault = g_strdup(fault ? fault : "");
    self->base = (RgBackend){self->cpu->glance, analyse, render, .pinner_new = pinner_new,
                             .free = faulty_free};
    return &self->base;
}
