/* A stream whose model maps pictures to pictures.
 *
 * In full mode an executor makes the frame. In grade mode it makes a thumbnail, to which a grade is
 * fitted. That is smoothed here on the host, and drawn by a plain back end whose own network never
 * runs. */
#include "engine/executor.h"
#include "engine/grade/fit.h"
#include "engine/module.h"

/* What a graph is built for. */
typedef struct {
    int height, width;
    unsigned orientation;
    gboolean full, tlsc, self_ensemble;
} Shape;

typedef struct {
    RgBackend base;
    const RegradeModel *model;
    const RegradeOptions *options;
    const RegradeSettings *settings;
    RegradeModel *blank;
    RgBackend *plain;
    RgExecutorNew *executor_new;

    Shape shape;
    RgGraph *graph;
    RgExecutor *executor;
    bool draws_grade; /* and not the network's own output */

    RgFitter *fitter;
    RgAnalysis analysis;
    float input[RG_THUMB_CELLS][RG_VECTOR], output[RG_THUMB_CELLS][RG_VECTOR];
    RgGrade fitted; /* which the analysis takes for a network's output */
} PictureBackend;

static RgGraph *build(const RegradeModel *model, Shape shape, GError **error)
{
    const RgNetworkOptions options = {.tlsc_window = shape.tlsc ? RG_TLSC_WINDOW : 0,
                                      .self_ensemble = shape.self_ensemble,
                                      .orientation = shape.orientation};
    return rg_model_graph(model, shape.height, shape.width, options, error);
}

static gboolean prepare(PictureBackend *self, Shape shape, GError **error)
{
    shape.self_ensemble = self->settings->self_ensemble;
    if (self->executor && !memcmp(&shape, &self->shape, sizeof shape))
        return TRUE;
    g_clear_pointer(&self->executor, rg_executor_free);
    g_clear_pointer(&self->graph, rg_graph_free);
    self->shape = shape;
    self->graph = build(self->model, shape, error);
    if (self->graph)
        self->executor =
            self->executor_new(self->graph, self->model->weights, shape.full, self->options, error);
    return self->executor != NULL;
}

static gboolean fetch_glance(PictureBackend *self, const RgFrame *frame, RgWhere where,
                             GError **error)
{
    RgBackend *plain = self->plain;
    const RgCues just_look = {.first = true, .hold = true, .smoothing = 1, .forced_class = -1};
    RgStatus ignored;

    return plain->analyse(plain, frame, where, &just_look, &ignored, error) &&
           plain->read(plain, offsetof(RgAnalysis, glance), &self->analysis.glance,
                       sizeof(RgGlance), error);
}

static gboolean predict(PictureBackend *self, GError **error)
{
    const RgAnalysis *analysis = &self->analysis;

    for (int cell = 0; cell < RG_THUMB_CELLS; cell++)
        memcpy(self->input[cell], view_cell(&analysis->glance, analysis->cues.orientation, cell),
               3 * sizeof(float));
    if (!prepare(self, (Shape){RG_THUMB, RG_THUMB}, error) ||
        !self->executor->run(self->executor, self->input[0], 1, error) ||
        !self->executor->read(self->executor, &self->graph->output, self->output[0], error))
        return FALSE;
    rg_fit_grade(self->fitter, self->input[0], self->output[0], &self->fitted);
    return TRUE;
}

static gboolean follow(PictureBackend *self, const RgCues *cues, GError **error)
{
    const RgHeads heads = {RG_HEADS_FITTED, .outputs = RG_GRADE_VALUES};
    const RgMemory ends = {rg_grade_values(&self->fitted), NULL, 1};

    rg_analysis_watch(&self->analysis, cues);
    if (self->analysis.status.needs_network) {
        if (!predict(self, error))
            return FALSE;
        rg_analysis_absorb(&self->analysis, &heads, &ends);
    }
    return self->plain->write(self->plain, offsetof(RgAnalysis, RG_SHOWN), &self->analysis.RG_SHOWN,
                              sizeof self->analysis.RG_SHOWN, error);
}

static gboolean analyse(RgBackend *base, const RgFrame *frame, RgWhere where, const RgCues *cues,
                        RgStatus *status, GError **error)
{
    PictureBackend *self = (PictureBackend *)base;

    self->draws_grade = self->settings->mode == REGRADE_MODE_GRADE;
    if (!self->draws_grade) {
        memset(&self->analysis.RG_SHOWN, 0, sizeof self->analysis.RG_SHOWN);
        self->analysis.cues = *cues;
        self->analysis.status = (RgStatus){.stages = RG_STAGE_ANY};
    } else if ((where.on_device && !fetch_glance(self, frame, where, error)) ||
               !follow(self, cues, error)) {
        return FALSE;
    }
    *status = self->analysis.status;
    if (self->model->architecture->task == REGRADE_TASK_UNFILTER)
        status->look_class = CAIR_UNKNOWN;
    return TRUE;
}

static gboolean render(RgBackend *base, RgRenderJob *job, RgWhere where, int threads,
                       GError **error)
{
    PictureBackend *self = (PictureBackend *)base;
    const Shape shape = {job->in.height, job->in.width, self->analysis.cues.orientation, TRUE,
                         self->settings->tlsc};

    if (self->draws_grade)
        return self->plain->render(self->plain, job, where, threads, error);
    return prepare(self, shape, error) &&
           self->executor->render(self->executor, job, where, threads, error);
}

static gboolean read_state(RgBackend *base, size_t offset, void *to, size_t size,
                           G_GNUC_UNUSED GError **error)
{
    memcpy(to, (char *)&((PictureBackend *)base)->analysis + offset, size);
    return TRUE;
}

/* The stream writes only to put its caller's grade in place of the network's. */
static gboolean write_state(RgBackend *base, size_t offset, const void *from, size_t size,
                            GError **error)
{
    PictureBackend *self = (PictureBackend *)base;

    self->draws_grade = true;
    memcpy((char *)&self->analysis + offset, from, size);
    return self->plain->write(self->plain, offset, from, size, error);
}

static RegradePinner *pinner_new(RgBackend *base)
{
    RgBackend *plain = ((PictureBackend *)base)->plain;
    return plain->pinner_new(plain);
}

static void backend_free(RgBackend *base)
{
    PictureBackend *self = (PictureBackend *)base;

    g_clear_pointer(&self->executor, rg_executor_free);
    g_clear_pointer(&self->graph, rg_graph_free);
    if (self->plain)
        self->plain->free(self->plain);
    regrade_model_unref(self->blank);
    rg_fitter_free(self->fitter);
    g_free(self);
}

RgBackend *rg_picture_backend_new(const RegradeModel *model, const RegradeOptions *options,
                                  const RegradeSettings *settings, RgBackendNew *plain,
                                  GError **error)
{
    PictureBackend *self = g_new0(PictureBackend, 1);

    self->base = (RgBackend){
        &self->analysis.glance, analyse, render, read_state, write_state, pinner_new, backend_free};
    self->model = model;
    self->options = options;
    self->settings = settings;
    self->fitter = rg_fitter_new();
    self->blank = rg_model_new(rg_architecture("lpf-video"), (const char *const[]){NULL},
                               RG_LPF_WITHOUT_FILTERS, NULL);
    self->executor_new = rg_cpu_executor_new;
    if (plain != rg_cpu_backend_new)
        *(void **)&self->executor_new =
            rg_module_symbol(RG_MODULE_CUDA, "rg_cuda_executor_new", error);
    self->plain = self->executor_new ? plain(self->blank, options, error) : NULL;
    if (self->plain)
        return &self->base;
    backend_free(&self->base);
    return NULL;
}
