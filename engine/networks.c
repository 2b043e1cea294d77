#include "networks.h"

#include "kernels/lpf.h"

enum { HIDDEN = 256, AVERAGED = 32 /* of the colour features; the rest are maximised */ };

static RgTensor leaky(RgGraph *graph, const char *name, RgTensor in, int channels, int size,
                      int stride)
{
    return rg_conv(graph, name, in, (RgConv){channels, size, stride, .activation = RG_LEAKY});
}

/* The mean and the maximum over the picture, of features that each pixel has by itself: casts,
 * lifted blacks and looks all show in the extremes of the colours, wherever those lie.
 * The first `blurred` features are averaged over 4x4 pixels first, so that no single one rules. */
static RgTensor colour_statistics(RgGraph *graph, RgTensor colours, int blurred)
{
    RgTensor t = rg_pool(graph, colours, 4, blurred);
    t = rg_pool(graph, t, t.width, AVERAGED);
    return rg_conv(graph, "colours.3", t, (RgConv){.channels = HIDDEN});
}

/* Joins a map, whole, to the statistics, and ends the network. */
static void add_heads(RgGraph *graph, RgHeads *heads, RgTensor map, RgTensor statistics,
                      int outputs)
{
    RgTensor t = rg_conv(graph, "join", map,
                         (RgConv){HIDDEN, map.width, .activation = RG_LEAKY, .plus = statistics});
    t = leaky(graph, "hidden", t, HIDDEN, 1, 1);
    t = rg_conv(graph, "heads", t, (RgConv){outputs, .from_zero = true});
    heads->input = graph->input.offset;
    heads->output = t.offset;
    heads->outputs = outputs;
}

RgGraph *rg_lpf_video(RgHeads *heads, const RgLpfDesign *design)
{
    const int width = design->width;
    RgGraph *graph = rg_graph_new(RG_THUMB, RG_THUMB, RG_FEATURES);

    RgTensor t = leaky(graph, "colours.0", graph->input, 32, 1, 2);
    t = leaky(graph, "colours.1", t, 48, 1, 1);
    const RgTensor statistics =
        colour_statistics(graph, leaky(graph, "colours.2", t, 64, 1, 1), 64);

    t = leaky(graph, "stem", graph->input, width, 2, 2);
    t = leaky(graph, "backbone.0", t, 2 * width, 3, 2);
    t = leaky(graph, "backbone.1", t, 2 * width, 3, 1);
    t = leaky(graph, "backbone.2", t, 4 * width, 3, 2);
    t = leaky(graph, "backbone.3", t, 4 * width, 3, 1);
    t = leaky(graph, "backbone.4", t, 6 * width, 3, 2);
    t = leaky(graph, "map", t, 32, 3, 1); /* 4x4: the local filters need to know where things are */
    heads->filters = MAX(design->graduated, design->elliptical) > LPF_INSTANCES ? LPF_MOST_FILTERS
                                                                                : LPF_USUAL_FILTERS;
    const size_t size = offsetof(LpfOutput, filter) + (size_t)heads->filters * sizeof(LpfFilter);
    add_heads(graph, heads, t, statistics, (int)(size / sizeof(float)));
    return graph;
}

#define LAYER(part) (g_snprintf(layer, sizeof layer, "%s.%s", name, part), layer)

static RgTensor naf_block(RgGraph *graph, const char *name, RgTensor in)
{
    const int width = in.channels;
    char layer[64];

    RgTensor t = rg_norm(graph, LAYER("norm1"), in);
    t = rg_conv(graph, LAYER("conv1"), t, (RgConv){.channels = 2 * width});
    t = rg_gate(graph, rg_depthwise(graph, LAYER("conv2"), t));
    const RgTensor mean = rg_pool(graph, t, t.width, width);
    const RgTensor attention = rg_conv(graph, LAYER("sca"), mean, (RgConv){.channels = width});
    t = rg_multiply(graph, t, attention, t);
    const RgTensor half =
        rg_conv(graph, LAYER("conv3"), t, (RgConv){width, .plus = in, .from_zero = true});

    t = rg_norm(graph, LAYER("norm2"), half);
    t = rg_gate(graph, rg_conv(graph, LAYER("conv4"), t, (RgConv){.channels = 2 * width}));
    return rg_conv(graph, LAYER("conv5"), t, (RgConv){width, .plus = half, .from_zero = true});
}

/* The input again at the features' scale, weighed by a map made from its blurred colours. */
static RgTensor colour_attention(RgGraph *graph, const char *name, RgTensor features)
{
    const RgTensor small = rg_pool(graph, graph->input, RG_THUMB / features.width, RG_FEATURES);
    char layer[64];

    const RgTensor intro =
        rg_conv(graph, LAYER("intro"), small, (RgConv){.channels = features.channels});
    const RgTensor map =
        rg_conv(graph, LAYER("map"), small, (RgConv){features.channels, .activation = RG_SIGMOID});
    return rg_multiply(graph, intro, map, features);
}

/* A look leaves its mark on narrow ranges of colour, which a table learns far sooner than layers.
 */
static RgTensor colour_signatures(RgGraph *graph, int channels)
{
    const RgTensor t = leaky(graph, "colours.0", graph->input, 32, 1, 2);
    const RgTensor table = rg_look_up(graph, "colours.1", channels, 2);
    return rg_conv(graph, "colours.2", t,
                   (RgConv){channels, .activation = RG_LEAKY, .plus = table});
}

RgGraph *rg_cair_video(RgHeads *heads, G_GNUC_UNUSED const RgLpfDesign *design)
{
    RgGraph *graph = rg_graph_new(RG_THUMB, RG_THUMB, RG_FEATURES);
    const RgTensor statistics = colour_statistics(graph, colour_signatures(graph, 128), AVERAGED);

    RgTensor t = leaky(graph, "intro", graph->input, 48, 4, 4);
    t = colour_attention(graph, "attention.0", t);
    t = leaky(graph, "down.0", t, 64, 2, 2);
    t = colour_attention(graph, "attention.1", t);
    t = leaky(graph, "down.1", t, 96, 2, 2);
    t = naf_block(graph, "encoder", t);
    t = leaky(graph, "map", t, 24, 1, 1);
    add_heads(graph, heads, t, statistics, CAIR_GUESS_VALUES + heads->classes);

    const RgParameter inverses = {
        .shape = {heads->classes - CAIR_FIRST_LOOK, sizeof(CairLook) / sizeof(float)}};
    heads->looks = rg_graph_add_parameter(graph, "looks", "inverse", inverses);
    return graph;
}
