#include "predictor.h"

#include "grade/fit.h"

/* What a paper's network is built for. */
typedef struct {
    int height, width;
    unsigned orientation;
    gboolean full, tlsc, self_ensemble;
} Shape;

/* A thumbnail before and after a paper's network, and the grade that is fitted to the two. */
typedef struct {
    RgFitter *fitter;
    float before[RG_THUMB_CELLS][RG_VECTOR], after[RG_THUMB_CELLS][RG_VECTOR];
    RgGrade grade;
} Fit;

typedef struct {
    RgPredictor base;
    RgExecutorNew *executor_new;
    const RegradeOptions *options;
    const RegradeSettings *settings;
    RgExecutor *executor;

    /* For the papers' networks alone. */
    Shape shape;
    RgGraph *graph;
    Fit *fit;
} Predictor;

static gboolean predict_with_video_network(RgPredictor *base, const RgThumbnails *thumbnails,
                                           unsigned orientation, GError **error)
{
    Predictor *self = (Predictor *)base;

    if (!self->executor)
        self->executor = rg_cpu_executor_new(base->model->graph, base->model->weights, false,
                                             self->options, error);
    if (!self->executor)
        return FALSE;
    base->memory = self->executor->memory;
    rg_analysis_features(base->memory.values + base->heads.input, thumbnails, orientation);
    return self->executor->run(self->executor, NULL, 1, error);
}

/* Makes sure of an executor for this shape. */
static gboolean prepare(Predictor *self, Shape shape, GError **error)
{
    const RegradeModel *model = self->base.model;
    const RgNetworkOptions options = {.tlsc_window = shape.tlsc ? RG_TLSC_WINDOW : 0,
                                      .self_ensemble = self->settings->self_ensemble,
                                      .orientation = shape.orientation};

    shape.self_ensemble = self->settings->self_ensemble;
    if (self->executor && !memcmp(&shape, &self->shape, sizeof shape))
        return TRUE;
    g_clear_pointer(&self->executor, rg_executor_free);
    g_clear_pointer(&self->graph, rg_graph_free);
    self->shape = shape;
    self->graph = rg_model_graph(model, shape.height, shape.width, options, error);
    if (self->graph)
        self->executor =
            self->executor_new(self->graph, model->weights, shape.full, self->options, error);
    return self->executor != NULL;
}

static gboolean predict_by_fitting(RgPredictor *base, const RgThumbnails *thumbnails,
                                   unsigned orientation, GError **error)
{
    Predictor *self = (Predictor *)base;
    Fit *fit = self->fit;

    for (int cell = 0; cell < RG_THUMB_CELLS; cell++)
        memcpy(fit->before[cell], view_cell(thumbnails, orientation, cell), 3 * sizeof(float));
    if (!prepare(self, (Shape){RG_THUMB, RG_THUMB}, error) ||
        !self->executor->run(self->executor, fit->before[0], 1, error) ||
        !self->executor->read(self->executor, &self->graph->output, fit->after[0], error))
        return FALSE;
    rg_fit_grade(fit->fitter, fit->before[0], fit->after[0], &fit->grade);
    return TRUE;
}

gboolean rg_predictor_render(RgPredictor *predictor, const RgRenderJob *job, unsigned orientation,
                             RgWhere where, int threads, GError **error)
{
    Predictor *self = (Predictor *)predictor;
    const Shape shape = {job->in.height, job->in.width, orientation, TRUE, self->settings->tlsc};

    return prepare(self, shape, error) &&
           self->executor->render(self->executor, job, where, threads, error);
}

RgPredictor *rg_predictor_new(const RegradeModel *model, RgExecutorNew *executor_new,
                              const RegradeOptions *options, const RegradeSettings *settings)
{
    Predictor *self = g_new(Predictor, 1);

    *self = (Predictor){{model, model->heads, .predict = predict_with_video_network},
                        executor_new,
                        options,
                        settings};
    if (model->architecture->image_to_image) {
        self->fit = g_new0(Fit, 1);
        self->fit->fitter = rg_fitter_new();
        self->base = (RgPredictor){model,
                                   {RG_HEADS_FITTED, .outputs = RG_GRADE_VALUES},
                                   {rg_grade_values(&self->fit->grade), NULL, 1},
                                   predict_by_fitting};
    }
    return &self->base;
}

void rg_predictor_free(RgPredictor *predictor)
{
    Predictor *self = (Predictor *)predictor;

    g_clear_pointer(&self->executor, rg_executor_free);
    g_clear_pointer(&self->graph, rg_graph_free);
    if (self->fit)
        rg_fitter_free(self->fit->fitter);
    g_free(self->fit);
    g_free(self);
}
