/* Takes training steps. Each thread makes its share of a batch, and runs its own learner on it. */
#pragma once

#include "learner.h"
#include "loss/loss.h"
#include "optimise/optimiser.h"
#include "simulate/crop.h"

typedef struct {
    const PhotoSet *photos;
    const GPtrArray *looks; /* or NULL */
    const RgGraph *graph;   /* the model's; for an image-to-image network, planned for the crop */
    CropPlan crop;          /* all zeros for a video model, which sees thumbnails */
    guint32 seed;
    int batch;
    LearnerNew *learner_new;
    int most_at_once; /* samples that a learner is best given at a time */
    int most_learners;
} TrainerPlan;

typedef struct Trainer Trainer;

/* Borrows all that it is given. */
Trainer *trainer_new(const TrainerPlan *plan, Optimiser *optimiser, RgWorkers *workers,
                     GError **error);
void trainer_free(Trainer *trainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trainer, trainer_free)

/* Each adds to `score`. Validation sees the same samples every time. */
gboolean trainer_step(Trainer *trainer, Score *score, GError **error);
gboolean trainer_validate(Trainer *trainer, int samples, Score *score, GError **error);

/* Adds a validation sample to an array of Photo: before, after, and its target. */
gboolean trainer_show(Trainer *trainer, int index, GPtrArray *photos, GError **error);
