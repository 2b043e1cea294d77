/* What passes between the engine and the analysis of a stream, wherever that runs. */
#pragma once

#include "evidence.h"
#include "job.h"
#include "layers/op.h"
#include "lpf.h"
#include "scene.h"
#include "view.h"

typedef enum { RG_HEADS_LPF, RG_HEADS_CAIR, RG_HEADS_FITTED } RgHeadsKind;

/* How to turn a network's output into a grade. */
typedef struct {
    RgHeadsKind kind;
    int local;                  /* lpf: whether it has local filters */
    int filters;                /* lpf: how many its output has room for */
    int classes;                /* cair: the known looks, with none and unknown */
    int looks;                  /* cair: where their inverses lie among the weights */
    int input, output, outputs; /* where the network's ends lie among its values */
} RgHeads;

/* What the engine says about a frame. */
typedef struct {
    float elapsed;       /* seconds of stream time since the last frame */
    float since_network; /* and since the network last ran */
    float smoothing;     /* seconds */
    float max_gain;
    int forced_class, hinted_class; /* or -1 */
    unsigned orientation;
    bool first;  /* forget all that came before */
    bool due;    /* run the network, cut or no cut */
    bool insist; /* and heed it even if the picture is still, as a setting has changed */
    bool hold;
} RgCues;

/* What comes back. */
typedef struct {
    bool needs_network;
    bool hurry; /* run it again soon */
    unsigned stages;
    float cut;
    int look_class;
    float confidence;
} RgStatus;

/* A grade, and what else is smoothed along with it. */
typedef struct {
    RgPlacedGrade placed; /* its zoom is not smoothed, but set for each frame */
    float gain;           /* its effect on the mean brightness, less 1 */
    float inset[2];       /* the share of the frame that bars take on each side */
} RgSmoothed;

/* What the stream has made of the frames so far. */
typedef struct {
    RgSmoothed target, current;
    RgEvidence evidence;
} RgOpinion;

/* All that a stream remembers. */
typedef struct {
    RgGlance glance; /* of the present frame; all that follows is forgotten on a first one */
    RgScene scene;
    LpfOutput named; /* an enhancer's last prediction */
    float amount;    /* and the share of it that was kept */
    RgOpinion opinion;
    RgOpinion before_jolt; /* to go back to after a flash */
    RgCues cues;
    RgStatus status;
} RgAnalysis;

/* The grade that the render applies. */
#define RG_SHOWN opinion.current.placed

/* The steps of steady.h, on the CPU. */
void rg_analysis_watch(RgAnalysis *analysis, const RgCues *cues);
void rg_analysis_prepare(const RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network);
void rg_analysis_absorb(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network);
