/* The papers' networks with made-up weights. */
#pragma once

#include "engine/executor.h"
#include "files.h"

/* Random weights of a size that keeps a picture within range, and lets every layer count. */
void model_scramble(RegradeModel *model);
RegradeModel *scrambled_model(const char *architecture);

/* A CAIR network that adds this to each pixel, and does nothing else. */
RegradeModel *shifting_model(const char *architecture, const float shift[3]);

RgGraph *planned_graph(const RegradeModel *model, int height, int width, RgNetworkOptions options,
                       bool reuse);

/* A tensor's values after a run. Free them. */
float *tensor_values(RgExecutor *executor, const RgTensor *tensor);

/* A path within the developers' shared material. If that is not there: NULL, and the test is
 * skipped. */
char *shared_path_or_skip(const char *name);
