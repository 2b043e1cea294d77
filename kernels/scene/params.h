/* What the engine tells the analysis about a frame. */
#pragma once

#include "../pixel/controls.h"

typedef struct {
    float elapsed;          /* seconds of stream time since the last frame */
    float since_prediction; /* and since the last prediction */
    float smoothing;        /* seconds */
    float max_gain;
    float eagerness; /* added to the log odds that the picture needs a grade */
    RgControls controls;
    int forced_class, hinted_class; /* or -1 */
    unsigned orientation;
    bool first;  /* forget all that came before */
    bool due;    /* predict, cut or no cut */
    bool insist; /* and heed that even if the picture is still, as a setting has changed */
    bool hold;
    bool
        retouches; /* each prediction is a grade that stands by itself, and no evidence of a look */
} RgFrameParams;
