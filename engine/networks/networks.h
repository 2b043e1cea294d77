/* The networks' definitions. */
#pragma once

#include "engine/graph/layers.h"

/* DeepLPF's options, which are part of a model. */
typedef struct {
    int cubic_terms;           /* 20, 10, or 0 for no cubic filter */
    int graduated, elliptical; /* instances */
    int width;                 /* channels of the backbone's first level */
    int raw;   /* the input is a Bayer mosaic's four planes, at half the output's size */
    int dense; /* lpf-video has a dense head and a fixed style, as from format version 2 on */
} RgLpfDesign;

#define RG_LPF_AS_RELEASED ((RgLpfDesign){20, 3, 3, 16, false})
#define RG_LPF_WITHOUT_FILTERS ((RgLpfDesign){.width = RG_LPF_AS_RELEASED.width})

enum { RG_TLSC_WINDOW = 384 /* at full size, as in the authors' tests */ };

typedef struct {
    RgLpfDesign design;
    int classes; /* that cair-video tells apart */

    /* The rest say how a network is run, and change neither its weights nor where they lie. */
    int tlsc_window; /* 0 for global means */
    bool self_ensemble;
    unsigned orientation; /* how the upright image lies in the input, as the bits of view.h */
    bool keep_tensors; /* for a backward pass, for branches that run side by side, or to inspect */
} RgNetworkOptions;

/* Each adds a whole network to a graph, and returns its output. */
typedef RgTensor RgNetwork(RgGraph *graph, RgTensor input, const RgNetworkOptions *options);

/* The video networks, from a thumbnail's features to the parameters of a grade. */
RgNetwork rg_lpf_video, rg_cair_video;

/* How many local filters lpf-video's output has room for. */
int rg_lpf_filter_count(const RgLpfDesign *design);

/* The papers' networks, from an image of any size to an image. */
RgNetwork rg_deeplpf, rg_lpf_unet, rg_cair_s, rg_cair_m, rg_cair_ensemble;

/* The last stage of rg_cair_ensemble(), on the other two networks' quantised results. */
RgNetwork rg_cair_merge;

/* What the tensors of those two are prefixed with. */
#define RG_CAIR_S_PREFIX "cair-s."
#define RG_CAIR_M_PREFIX "cair-m."
