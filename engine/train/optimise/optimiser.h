/* AdamW and Muon with a cosine schedule, and its checkpoints. */
#pragma once

#include "engine/model/model.h"

typedef struct {
    int steps;
    double peak_rate, decay;
    float warm_up;       /* the share of the steps in which the rate rises */
    float last_share;    /* of the peak rate, that it falls to */
    float beta_square;   /* how slowly the mean square of the gradients moves */
    float most_gradient; /* the longest that a batch's mean gradient may be */
    float muon;          /* Muon's rate for hidden layers, as a factor; 0 selects AdamW */
} Schedule;

typedef struct {
    RegradeModel *model; /* borrowed */
    Schedule schedule;
    int step;
    float *mean, *square; /* running moments of the gradients */
    float *moves;         /* 1 for each weight that is trained, 0 for one that is held at zero */
} Optimiser;

Optimiser *optimiser_new(RegradeModel *model, const Schedule *schedule);
void optimiser_free(Optimiser *optimiser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Optimiser, optimiser_free)

/* Gives a new model's weights their first values. */
void weights_fill(RegradeModel *model, guint32 seed);

/* Holds the parameters whose names start with "LAYER." at zero, or only the rows of them from
 * `first` up to `end`. Returns whether there are any. */
bool optimiser_hold(Optimiser *optimiser, const char *layer, int first, int end);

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
