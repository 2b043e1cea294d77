/* Checks gradients against finite differences, and CUDA's against the CPU's. */
#pragma once

#include "engine/train/learner.h"

enum { BATCH = 2 };

typedef double Objective(void *data);

/* Compares the gradient with the objective's slope along a few random directions. */
void check_slopes(Objective *objective, void *data, float *values, const float *grads, int count,
                  float step);

/* Adds noise. */
void fill(float *values, int count, float deviation, guint32 seed);

/* The objective of these is the dot product of the output, on a random input, with a random one. */
float *weight_gradients(const RgGraph *graph, float *weights);
void check_weight_gradients(const RgGraph *graph, float *weights);
/* Skips the test if there is no GPU. */
void compare_learners(const RgGraph *graph, float *weights);
