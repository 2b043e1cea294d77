/* How to turn a predictor's output into a grade. */
#pragma once

#include "cair.h"
#include "lpf.h"

typedef enum { RG_HEADS_LPF, RG_HEADS_CAIR, RG_HEADS_FITTED } RgHeadsKind;

typedef struct {
    RgHeadsKind kind;
    int local;                  /* lpf: whether it has local filters */
    int filters;                /* lpf: how many its output has room for */
    int classes;                /* cair: the known looks, with none and unknown */
    int looks;                  /* cair: where their inverses lie among the weights */
    int input, output, outputs; /* where the network's ends lie among its values */
} RgHeads;

/* An enhancer's last prediction, as DeepLPF's named filters. */
typedef struct {
    LpfOutput output;
    float amount; /* the share of it that was kept */
} RgNamedFilters;
