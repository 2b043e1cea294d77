/* A model at work on one stream: thumbnails in, and out an output that its heads make a grade of.
 *
 * A video network gives that itself. One of the papers' networks gives a picture, to which a grade
 * is fitted; or in full mode it makes the frame, and there is no grade. */
#pragma once

#include "executor.h"
#include "model/model.h"

typedef struct RgPredictor RgPredictor;

struct RgPredictor {
    const RegradeModel *model;
    RgHeads heads;
    RgMemory memory; /* in host memory: after a prediction, what the heads read */

    gboolean (*predict)(RgPredictor *self, const RgThumbnails *thumbnails, unsigned orientation,
                        GError **error);
};

/* All of these are borrowed, and the settings are read for each frame. Nothing is allocated on the
 * device until it is used, as a CUDA analyser runs a video network by itself. */
RgPredictor *rg_predictor_new(const RegradeModel *model, RgExecutorNew *executor_new,
                              const RegradeOptions *options, const RegradeSettings *settings);
void rg_predictor_free(RgPredictor *predictor);

/* For full mode. */
gboolean rg_predictor_render(RgPredictor *predictor, const RgRenderJob *job, unsigned orientation,
                             RgWhere where, int threads, GError **error);
