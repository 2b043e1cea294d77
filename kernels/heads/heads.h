/* How to turn a predictor's output into a grade. */
#pragma once

#include "cair.h"
#include "lpf.h"

typedef enum { RG_HEADS_LPF, RG_HEADS_CAIR, RG_HEADS_FITTED } RgHeadsKind;

typedef struct {
    RgHeadsKind kind;
    int local;                  /* lpf: whether it has local filters */
    int filters;                /* lpf: how many its output has room for */
    int dense;                  /* lpf: where its LpfDense lies in the output, or 0 */
    int style;                  /* lpf: with that, where its fixed style lies among the weights */
    int classes;                /* cair: the known looks, with none and unknown */
    int looks;                  /* cair: where their inverses lie among the weights */
    int input, output, outputs; /* where the network's ends lie among its values */
} RgHeads;

/* NULL for a network with no dense head. */
RG_INLINE const LpfDense *rg_dense_part(const RgHeads *heads, const float *output)
{
    return heads->dense ? (const LpfDense *)(output + heads->dense) : NULL;
}

/* An enhancer's last prediction, as DeepLPF's named filters and the dense head's cells. */
typedef struct {
    LpfOutput output;
    LpfDense dense;
    float amount; /* the share of it that was kept */
} RgNamedFilters;
