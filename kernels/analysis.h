/* What passes between the engine and the analysis of a stream, wherever that runs. */
#pragma once

#include "heads/evidence.h"
#include "heads/heads.h"
#include "layers/op.h"
#include "scene/shots.h"
#include "scene/tracking.h"

#define CLEAR_CUT 0.5f /* from here on, a cut starts a new shot */

typedef struct {
    bool predicts; /* this frame gets a prediction */
    bool hurry;    /* and another should follow soon */
    unsigned stages;
    float cut;
    bool repeats; /* the last frame */
    float fade;   /* how much brighter it is than that all over, as a share; 0 but in a fade */
    int look_class;
    float confidence;
} RgStatus;

/* What the stream has made of the frames so far. */
typedef struct {
    RgSmoother smoother;
    RgEvidence evidence;
    RgTracking tracking;
} RgFilterState;

/* All that a stream remembers. A first frame clears all but its own thumbnails. */
typedef struct {
    RgThumbnails thumbnails;
    RgScene scene;
    RgLight light;
    RgEvents events; /* those of the scene, as this stream's kind of grade acts on them */
    RgShots shots;
    RgNamedFilters named;
    RgFilterState state;
    RgFilterState before_flash; /* to go back to at its end */
    RgPlacedGrade shown;        /* the current grade with the user's controls, for the renderer */
    RgFrameParams params;
    RgStatus status;
} RgAnalysis;

/* The steps of steps.h and the input of a video network, on the CPU. */
void rg_analysis_observe(RgAnalysis *analysis, const RgFrameParams *params);
void rg_analysis_features(float *input, const RgThumbnails *thumbnails, unsigned orientation);
void rg_analysis_update(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network);
