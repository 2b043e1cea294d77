#include "engine/backend.h"

#include "kernels/scene/sampler.h"

typedef struct {
    RgAnalyser base;
    RgPredictor *predictor;
    RgAnalysis analysis;
} CpuAnalyser;

static gboolean analyse(RgAnalyser *base, const RgFrame *frame, G_GNUC_UNUSED RgWhere where,
                        const RgFrameParams *params, RgStatus *status, GError **error)
{
    RgPredictor *predictor = ((CpuAnalyser *)base)->predictor;
    RgAnalysis *analysis = &((CpuAnalyser *)base)->analysis;

    rg_make_thumbnail(&analysis->thumbnails.whole, frame);
    rg_analysis_observe(analysis, params);
    if (analysis->status.predicts) {
        rg_look_between_bars(&analysis->thumbnails, frame);
        if (!predictor->predict(predictor, &analysis->thumbnails, params->orientation, error))
            return FALSE;
        rg_analysis_update(analysis, &predictor->heads, &predictor->memory);
    }
    *status = analysis->status;
    return TRUE;
}

static gboolean get_grade(RgAnalyser *base, RgPlacedGrade *grade, G_GNUC_UNUSED GError **error)
{
    *grade = ((CpuAnalyser *)base)->analysis.state.smoother.current.placed;
    return TRUE;
}

static gboolean get_filters(RgAnalyser *base, RgNamedFilters *filters, G_GNUC_UNUSED GError **error)
{
    *filters = ((CpuAnalyser *)base)->analysis.named;
    return TRUE;
}

static void analyser_free(RgAnalyser *base)
{
    g_free(base);
}

RgAnalyser *rg_cpu_analyser_new(G_GNUC_UNUSED RgRenderer *renderer, RgPredictor *predictor,
                                G_GNUC_UNUSED GError **error)
{
    CpuAnalyser *self = g_new0(CpuAnalyser, 1);

    self->base =
        (RgAnalyser){&self->analysis.shown, analyse, get_grade, get_filters, analyser_free};
    self->predictor = predictor;
    return &self->base;
}
