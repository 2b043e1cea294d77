/* A graph's forward and backward passes on one batch, on the CPU or on CUDA. */
#pragma once

#include "engine/graph/graph.h"

typedef struct Learner Learner;

struct Learner {
    int batch;
    float *input, *output,
        *output_grad; /* in host memory, sample after sample; `input` starts as zeros */

    /* From `input` to `output`, with the weights as they are now. */
    gboolean (*forward)(Learner *self, GError **error);
    /* From `output_grad` to the weights' gradients, which it adds to `weight_grads`. */
    gboolean (*backward)(Learner *self, float *weight_grads, GError **error);
    void (*free)(Learner *self);
};

/* The graph and the weights are borrowed. The plan must keep every tensor. */
typedef Learner *LearnerNew(const RgGraph *graph, float *weights, int batch, GError **error);

LearnerNew cpu_learner_new;
__attribute__((visibility("default"))) LearnerNew cuda_learner_new; /* in a module */
