/* The part of a style that is the same for every picture. A few pairs settle that, long before a
 * network could learn it. */
#pragma once

#include "data/photos.h"
#include "engine/model/model.h"

/* Fits one grade to all the pairs, and leaves the model doing that and nothing else. What its
 * network has learned to see is kept, for training to build on. The model must have a dense head.
 */
void style_fit(RegradeModel *model, const GPtrArray *pairs);
