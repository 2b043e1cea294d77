/* AdamW with a cosine schedule, and its checkpoints. */
#pragma once

#include "engine/model.h"

typedef struct {
    RegradeModel *model; /* borrowed */
    int step, steps;
    float peak_rate, decay;
    float *mean, *square; /* running moments of the gradients */
} Optimiser;

Optimiser *optimiser_new(RegradeModel *model, int steps, float peak_rate, float decay);
void optimiser_free(Optimiser *optimiser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Optimiser, optimiser_free)

/* Gives a new model's weights their first values. */
void weights_fill(RegradeModel *model, guint32 seed);

float optimiser_rate(const Optimiser *optimiser);

/* Steps the weights from `first` up to `end` by `scale` times `grads`. When all have been stepped,
 * the caller counts the step. */
void optimiser_update(Optimiser *optimiser, const float *grads, float scale, int first, int end);

/* A checkpoint is a model file that holds the optimiser too. `recipe` is text that tells one run
 * from another: a checkpoint resumes only the run that wrote it. */
gboolean checkpoint_save(const Optimiser *optimiser, const char *recipe, const char *path,
                         GError **error);
gboolean checkpoint_restore(Optimiser *optimiser, const char *recipe, const char *path,
                            GError **error);
