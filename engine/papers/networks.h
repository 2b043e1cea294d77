/* The papers' networks. */
#pragma once

#include "design.h"
#include "layers.h"

enum { RG_TLSC_WINDOW = 384 /* at full size, as in the authors' tests */ };

/* How a network is run. None of it changes the weights or where they lie. */
typedef struct {
    RgLpfDesign design;
    int tlsc_window; /* 0 for global means */
    bool self_ensemble;
    unsigned orientation; /* how the upright picture lies in the input, as the bits of view.h */
} RgPictureOptions;

/* Each adds a whole network to a graph. */
typedef RgTensor RgPictureNetwork(RgGraph *graph, RgTensor picture,
                                  const RgPictureOptions *options);

RgPictureNetwork rg_deeplpf, rg_lpf_unet, rg_cair_s, rg_cair_m, rg_cair_ensemble;

/* The last stage of rg_cair_ensemble(), on the other two networks' quantised results. */
RgPictureNetwork rg_cair_merge;

/* What the tensors of those two are prefixed with. */
#define RG_CAIR_S_PREFIX "cair-s."
#define RG_CAIR_M_PREFIX "cair-m."
