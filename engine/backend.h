/* A back end: the renderer, the analyser and the executor of one kind of device. */
#pragma once

#include "predictor.h"

/* Applies grades to frames. It knows no model. */
typedef struct RgRenderer RgRenderer;

struct RgRenderer {
    /* Returns a copy of a grade in the device's memory, which lasts until the next. */
    const RgPlacedGrade *(*upload)(RgRenderer *self, const RgPlacedGrade *grade, GError **error);
    /* Returns room for the denoiser in the device's memory, and frees the last. */
    void *(*reserve)(RgRenderer *self, gsize size, GError **error);
    /* The job's grade is an uploaded one, or an analyser's. */
    gboolean (*render)(RgRenderer *self, RgRenderJob *job, RgWhere where, int threads,
                       GError **error);
    void (*free)(RgRenderer *self);
    RegradePinner *(*pinner_new)(RgRenderer *self); /* NULL on the CPU */
};

/* Takes each frame through the thumbnails, the scene analysis, a predictor and the smoother. */
typedef struct RgAnalyser RgAnalyser;

struct RgAnalyser {
    const RgPlacedGrade *grade; /* the current one with the controls, in the device's memory */

    gboolean (*analyse)(RgAnalyser *self, const RgFrame *frame, RgWhere where,
                        const RgFrameParams *params, RgStatus *status, GError **error);
    /* Without the controls. */
    gboolean (*get_grade)(RgAnalyser *self, RgPlacedGrade *grade, GError **error);
    gboolean (*get_filters)(RgAnalyser *self, RgNamedFilters *filters, GError **error);
    void (*free)(RgAnalyser *self);
};

struct RegradePinner {
    gboolean (*pin)(RegradePinner *self, void *pages, gsize size);
    void (*unpin)(RegradePinner *self, void *pages);
    void (*free)(RegradePinner *self);
};

typedef RgRenderer *RgRendererNew(const RegradeOptions *options, GError **error);
/* Both are borrowed. With no predictor, no prediction may be due or allowed. */
typedef RgAnalyser *RgAnalyserNew(RgRenderer *renderer, RgPredictor *predictor, GError **error);

typedef struct {
    RegradeBackend name;
    RgRendererNew *renderer_new;
    RgAnalyserNew *analyser_new;
    RgExecutorNew *executor_new;
    gboolean (*can_run)(int device); /* the part of regrade_cuda_can_run() that asks the driver */
} RgBackend;

/* The CPU's or CUDA's. That is in a module, which may be missing. */
const RgBackend *rg_backend(RegradeBackend name, GError **error);

RgRendererNew rg_cpu_renderer_new, rg_cuda_renderer_new;
RgAnalyserNew rg_cpu_analyser_new, rg_cuda_analyser_new;
