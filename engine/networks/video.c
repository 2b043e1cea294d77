/* The video networks: small relatives of DeepLPF and CAIR that predict a grade from a thumbnail. */
#include "kernels/heads/cair.h"
#include "kernels/heads/lpf.h"
#include "kernels/scene/thumbnail.h"
#include "networks.h"

static_assert((int)RG_FEATURES == (int)RG_VECTOR);

enum { HIDDEN = 256, AVERAGED = 32 /* of the colour features; the rest are maximised */ };

static RgTensor leaky(RgGraph *graph, const char *name, RgTensor in, int channels, int size,
                      int stride)
{
    return rg_conv(graph, name, in, (RgConv){channels, size, stride, .pad = size == 3, RG_LEAKY});
}

/* The mean and the maximum over the picture, of features that each pixel has by itself: casts,
 * lifted blacks and looks all show in the extremes of the colours, wherever those lie.
 * The first `blurred` features are averaged over 4x4 pixels first, so that no single pixel sets a
 * maximum. */
static RgTensor colour_statistics(RgGraph *graph, RgTensor colours, int blurred)
{
    RgTensor t = rg_pool(graph, colours, 4, blurred);
    t = rg_pool(graph, t, t.width, AVERAGED);
    return rg_conv(graph, "colours.3", t, (RgConv){.outputs = HIDDEN});
}

/* The whole picture as one vector: a fully connected layer of the map, plus the statistics. */
static RgTensor summarise(RgGraph *graph, RgTensor map, RgTensor statistics)
{
    const RgTensor t =
        rg_conv(graph, "join", map,
                (RgConv){HIDDEN, map.width, .activation = RG_LEAKY, .plus = statistics});
    return leaky(graph, "hidden", t, HIDDEN, 1, 1);
}

static RgTensor head(RgGraph *graph, const char *name, RgTensor in, size_t bytes)
{
    return rg_conv(graph, name, in,
                   (RgConv){(int)(bytes / sizeof(float)), .from_zero = true, .head = true});
}

/* Decodes the 8x8 features, as the summary weighs them and with a skip from the 16x16 ones. Each
 * of its pixels gives 2x2 cells of the dense head. */
static RgTensor dense_head(RgGraph *graph, RgTensor coarse, RgTensor fine, RgTensor summary)
{
    const int width = coarse.channels;
    const RgTensor skip = rg_conv(graph, "decoder.skip", fine, (RgConv){width, 2, 2});
    const RgTensor weights = rg_conv(graph, "decoder.weights", summary, (RgConv){.outputs = width});

    RgTensor t = rg_norm(graph, "decoder.norm", rg_multiply(graph, coarse, weights, skip));
    t = leaky(graph, "decoder.0", t, 3 * width / 4 / RG_VECTOR * RG_VECTOR, 3, 1);
    t = leaky(graph, "decoder.1", t, width, 1, 1);
    return head(graph, "cells", t, 4 * sizeof(LpfCell));
}

int rg_lpf_filter_count(const RgLpfDesign *design)
{
    return MAX(design->graduated, design->elliptical) > LPF_INSTANCES ? LPF_MOST_FILTERS
                                                                      : LPF_USUAL_FILTERS;
}

RgTensor rg_lpf_video(RgGraph *graph, RgTensor input, const RgNetworkOptions *options)
{
    const int width = options->design.width;
    const size_t filters = (size_t)rg_lpf_filter_count(&options->design);
    const size_t named = offsetof(LpfOutput, filter) + filters * sizeof(LpfFilter);

    RgTensor t = leaky(graph, "colours.0", input, 32, 1, 2);
    t = leaky(graph, "colours.1", t, 48, 1, 1);
    const RgTensor statistics =
        colour_statistics(graph, leaky(graph, "colours.2", t, 64, 1, 1), 64);

    t = leaky(graph, "stem", input, width, 2, 2);
    t = leaky(graph, "backbone.0", t, 2 * width, 3, 2);
    const RgTensor fine = leaky(graph, "backbone.1", t, 2 * width, 3, 1);
    t = leaky(graph, "backbone.2", fine, 4 * width, 3, 2);
    t = leaky(graph, "backbone.3", t, 4 * width, 3, 1);
    /* Without its three norms, a long run ends with a network that blows up on rare pictures. */
    const RgTensor coarse = options->design.dense ? rg_norm(graph, "backbone.norm", t) : t;
    t = leaky(graph, "backbone.4", coarse, 6 * width, 3, 2);
    t = leaky(graph, "map", t, 32, 3, 1); /* 4x4: the local filters need to know where things are */
    t = summarise(graph, t, statistics);
    if (!options->design.dense)
        return head(graph, "heads", t, named);
    const RgTensor summary = rg_norm(graph, "hidden.norm", t);

    /* No layer reads this. The trainer fits it to pairs, and it is added to every grade. */
    rg_graph_add_parameter(graph, "style", "grade",
                           (RgParameter){.shape = {RG_GRADE_VALUES}, .fitted = true});
    t = head(graph, "heads", summary, named + offsetof(LpfDense, cell));
    return rg_flatten(graph, t, dense_head(graph, coarse, fine, summary));
}

static RgTensor naf_block(RgGraph *graph, const char *name, RgTensor in)
{
    const int width = in.channels;
    int bias = 0;
    const RgConv widen = {2 * width, .carry_bias = &bias};

    RgTensor t = rg_norm(graph, RG_NAME("%s.norm1", name), in);
    t = rg_conv(graph, RG_NAME("%s.conv1", name), t, widen);
    t = rg_depthwise_gate(graph, RG_NAME("%s.conv2", name), t, bias);
    const RgTensor mean = rg_pool(graph, t, t.width, width);
    const RgTensor attention =
        rg_conv(graph, RG_NAME("%s.sca", name), mean, (RgConv){.outputs = width});
    t = rg_multiply(graph, t, attention, t);
    const RgTensor half = rg_conv(graph, RG_NAME("%s.conv3", name), t,
                                  (RgConv){width, .plus = in, .from_zero = true});

    t = rg_norm(graph, RG_NAME("%s.norm2", name), half);
    t = rg_conv(graph, RG_NAME("%s.conv4", name), t, widen);
    t = rg_gate(graph, t, bias);
    return rg_conv(graph, RG_NAME("%s.conv5", name), t,
                   (RgConv){width, .plus = half, .from_zero = true});
}

/* The input again at the features' scale, weighed by a map made from its blurred colours. */
static RgTensor colour_attention(RgGraph *graph, const char *name, RgTensor features)
{
    const RgTensor small = rg_pool(graph, graph->input, RG_THUMB / features.width, RG_FEATURES);

    const RgTensor intro =
        rg_conv(graph, RG_NAME("%s.intro", name), small, (RgConv){.outputs = features.channels});
    const RgTensor map = rg_conv(graph, RG_NAME("%s.map", name), small,
                                 (RgConv){features.channels, .activation = RG_SIGMOID});
    return rg_multiply(graph, intro, map, features);
}

/* Looks differ in narrow ranges of colour, which a 3D table learns faster than layers do. */
static RgTensor colour_signatures(RgGraph *graph, int channels)
{
    const RgTensor t = leaky(graph, "colours.0", graph->input, 32, 1, 2);
    const RgTensor table = rg_look_up(graph, "colours.1", channels, 2);
    return rg_conv(graph, "colours.2", t,
                   (RgConv){channels, .activation = RG_LEAKY, .plus = table});
}

RgTensor rg_cair_video(RgGraph *graph, RgTensor input, const RgNetworkOptions *options)
{
    const RgTensor statistics = colour_statistics(graph, colour_signatures(graph, 128), AVERAGED);

    RgTensor t = leaky(graph, "intro", input, 48, 4, 4);
    t = colour_attention(graph, "attention.0", t);
    t = leaky(graph, "down.0", t, 64, 2, 2);
    t = colour_attention(graph, "attention.1", t);
    t = leaky(graph, "down.1", t, 96, 2, 2);
    t = naf_block(graph, "encoder", t);
    t = leaky(graph, "map", t, 24, 1, 1);
    t = head(graph, "heads", summarise(graph, t, statistics),
             (size_t)(CAIR_GUESS_VALUES + options->classes) * sizeof(float));

    /* No layer reads these. They are trained through the loss: see kernels/heads/cair.h. */
    const RgParameter inverses = {
        .shape = {options->classes - CAIR_FIRST_LOOK, sizeof(CairLook) / sizeof(float)}};
    rg_graph_add_parameter(graph, "looks", "inverse", inverses);
    return t;
}
