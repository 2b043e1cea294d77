/* CAIR (Yeo et al., ECCV Workshops 2022), as its authors released it. */
#include "kernels/scene/view.h"
#include "networks.h"

enum { WIDTH = 32, LEVELS = 4, MIDDLE_BLOCKS = 12, DECODER_BLOCKS = 2, ORIENTATIONS = 8 };

static const int encoder_blocks[LEVELS] = {2, 2, 4, 8};

typedef struct {
    RgGraph *graph;
    const char *prefix; /* of every name */
    int tlsc_window;
    bool multi_scale; /* CAIR-M, and not CAIR-S */
    RgTensor padded;  /* the input */
} Cair;

static RgTensor conv1(const Cair *cair, const char *name, RgTensor in, int outputs)
{
    return rg_conv(cair->graph, name, in, (RgConv){.outputs = outputs});
}

static RgTensor intro(const Cair *cair, const char *name, RgTensor image, int outputs)
{
    return rg_conv(cair->graph, name, image, (RgConv){outputs, 3, .pad = 1, .inputs = 3});
}

/* With TLSC the mean is local, over a window that shrinks with the map. */
static RgTensor channel_attention(const Cair *cair, const char *name, RgTensor in)
{
    const int window =
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a pass with TLSC has padded its input */
        cair->tlsc_window ? cair->tlsc_window * in.width / cair->padded.width : G_MAXINT;
    const RgTensor means = rg_window_means(cair->graph, in, window);

    rg_label(cair->graph, RG_NAME("%s.means", name));
    return rg_multiply(cair->graph, in, conv1(cair, RG_NAME("%s.sca.1", name), means, in.channels),
                       RG_NO_TENSOR);
}

static RgTensor naf_block(const Cair *cair, const char *name, RgTensor in)
{
    RgGraph *graph = cair->graph;
    int bias = 0;
    const RgConv widen = {2 * in.channels, .carry_bias = &bias};
    const RgConv project = {in.channels, .carry_bias = &bias};

    RgTensor t = rg_norm(graph, RG_NAME("%s.norm1", name), in);
    t = rg_conv(graph, RG_NAME("%s.conv1", name), t, widen);
    t = rg_depthwise_gate(graph, RG_NAME("%s.conv2", name), t, bias);
    rg_label(graph, RG_NAME("%s.gated", name));
    t = rg_conv(graph, RG_NAME("%s.conv3", name), channel_attention(cair, name, t), project);
    const RgTensor half = rg_residual(graph, name, "beta", t, bias, in);

    t = rg_norm(graph, RG_NAME("%s.norm2", name), half);
    t = rg_conv(graph, RG_NAME("%s.conv4", name), t, widen);
    t = rg_gate(graph, t, bias);
    t = rg_conv(graph, RG_NAME("%s.conv5", name), t, project);
    t = rg_residual(graph, name, "gamma", t, bias, half);
    rg_label(graph, name);
    return t;
}

static RgTensor naf_blocks(const Cair *cair, const char *name, int count, RgTensor t)
{
    for (int i = 0; i < count; i++)
        t = naf_block(cair, RG_NAME("%s.%d", name, i), t);
    return t;
}

/* A map from 0 to 1 at half the image's size, made from its blurred colours. */
static RgTensor colour_attention(const Cair *cair, const char *name, RgTensor image, int channels)
{
    RgGraph *graph = cair->graph;
    const int height = image.height, width = image.width;

    RgTensor t = rg_resample(graph, image, RG_NO_TENSOR, RG_GAUSSIAN, height, RG_KEEP, width);
    t = rg_resample(graph, t, RG_NO_TENSOR, RG_KEEP, height, RG_GAUSSIAN, width);
    rg_label(graph, RG_NAME("%s.blur", name));
    t = rg_conv(graph, RG_NAME("%s.head.0", name), t, (RgConv){channels, .inputs = 3});
    t = rg_max_pool(graph, t);
    for (int group = 0; group < 2; group++)
        t = rg_conv(graph, RG_NAME("%s.body.%d.tail", name, group),
                    naf_blocks(cair, RG_NAME("%s.body.%d.body", name, group), 2, t),
                    (RgConv){channels, .plus = t});
    t = conv1(cair, RG_NAME("%s.body.2", name), t, channels);
    t = rg_conv(graph, RG_NAME("%s.tail.0", name), t, (RgConv){channels, .activation = RG_SIGMOID});
    rg_label(graph, name);
    return t;
}

#define OWN(format, ...) RG_NAME("%s" format, cair->prefix, ##__VA_ARGS__)

static RgTensor single_scale_encoder(const Cair *cair, RgTensor skips[LEVELS])
{
    RgTensor t = intro(cair, OWN("intro"), cair->padded, WIDTH);

    for (int level = 0; level < LEVELS; level++) {
        t = skips[level] = naf_blocks(cair, OWN("encoders.%d", level), encoder_blocks[level], t);
        t = rg_conv(cair->graph, OWN("downs.%d", level), t, (RgConv){2 * t.channels, 2, 2});
    }
    return naf_blocks(cair, OWN("middle_blks"), MIDDLE_BLOCKS, t);
}

static RgTensor multi_scale_encoder(const Cair *cair, RgTensor skips[LEVELS])
{
    RgGraph *graph = cair->graph;
    RgTensor image = cair->padded, t = intro(cair, OWN("first_intro"), image, WIDTH);

    for (int level = 0; level < LEVELS; level++) {
        t = skips[level] = naf_blocks(cair, OWN("encoders.%d", level), encoder_blocks[level], t);
        t = rg_conv(graph, OWN("downs.%d", level), t, (RgConv){t.channels, 2, 2});
        if (level == LEVELS - 1)
            break;
        const RgTensor map =
            colour_attention(cair, OWN("color_attention.%d", level), image, t.channels);
        image = rg_resample(graph, image, RG_NO_TENSOR, RG_BICUBIC_HALF, t.height, RG_BICUBIC_HALF,
                            t.width);
        rg_label(graph, OWN("pyramid.%d", level + 1));
        const RgTensor features = intro(cair, OWN("intro.%d", level), image, t.channels);
        t = rg_join(graph, t, rg_multiply(cair->graph, features, map, features));
        rg_label(graph, OWN("joined.%d", level + 1));
    }
    t = naf_blocks(cair, OWN("middle_blks"), MIDDLE_BLOCKS, t);
    return conv1(cair, OWN("middle_blks.%d", MIDDLE_BLOCKS), t, 2 * t.channels);
}

static RgTensor decoder(const Cair *cair, RgTensor t, const RgTensor skips[LEVELS])
{
    for (int level = 0; level < LEVELS; level++) {
        t = rg_conv(cair->graph, OWN("ups.%d.0", level), t,
                    (RgConv){2 * t.channels, .shuffled = true, .unbiased = true});
        t = rg_shuffle(cair->graph, t, skips[LEVELS - 1 - level]);
        t = naf_blocks(cair, OWN("decoders.%d", level), DECODER_BLOCKS, t);
    }
    return rg_conv(cair->graph, OWN("ending"), t, (RgConv){3, 3, .pad = 1});
}

static RgTensor colour_gain(const Cair *cair, const char *attention)
{
    RgTensor t = colour_attention(cair, attention, cair->padded, WIDTH);

    t = rg_conv(cair->graph, OWN("upsample.0"), t,
                (RgConv){4 * WIDTH, 3, .pad = 1, .shuffled = true});
    return conv1(cair, OWN("conv1x1"), rg_shuffle(cair->graph, t, RG_NO_TENSOR), 3);
}

static RgTensor sized(RgGraph *graph, RgTensor in, int height, int width)
{
    return rg_resample(graph, in, RG_NO_TENSOR, RG_KEEP, height, RG_KEEP, width);
}

static RgTensor restore(Cair *cair, RgTensor image)
{
    RgGraph *graph = cair->graph;
    const int block = 1 << LEVELS;
    RgTensor skips[LEVELS];

    cair->padded = sized(graph, image, (image.height + block - 1) / block * block,
                         (image.width + block - 1) / block * block);
    const RgTensor middle =
        (cair->multi_scale ? multi_scale_encoder : single_scale_encoder)(cair, skips);
    rg_label(graph, OWN("middle"));
    const RgTensor residual = decoder(cair, middle, skips);
    rg_label(graph, OWN("ending"));
    const RgTensor gain =
        colour_gain(cair, OWN("%scolor_attention", cair->multi_scale ? "out_" : ""));
    rg_label(graph, OWN("gain"));
    const RgTensor sum =
        rg_multiply(cair->graph, residual, gain, rg_add(graph, cair->padded, residual));
    return sized(graph, sum, image.height, image.width);
}

static RgTensor merge(Cair *cair, RgTensor results)
{
    RgTensor t = rg_conv(cair->graph, "intro", results, (RgConv){WIDTH, 3, .pad = 1, .inputs = 6});

    rg_label(cair->graph, "intro");
    t = naf_blocks(cair, "ensemble", 3, t);
    return rg_conv(cair->graph, "ending", t, (RgConv){3, 3, .pad = 1});
}

typedef RgTensor Pass(Cair *cair, RgTensor image);

/* The self-ensemble is the mean over every way to turn and mirror the image. */
static RgTensor apply(Pass *pass, Cair cair, RgTensor image, bool self_ensemble)
{
    RgTensor mean = RG_NO_TENSOR;

    if (!self_ensemble)
        return pass(&cair, image);
    for (unsigned turn = 0; turn < ORIENTATIONS; turn++) {
        const RgTensor result = pass(&cair, rg_mix(cair.graph, image, turn, 1, RG_NO_TENSOR));
        mean = rg_mix(cair.graph, result, rg_orientation_inverse(turn), 1.0f / ORIENTATIONS, mean);
    }
    return mean;
}

RgTensor rg_cair_s(RgGraph *graph, RgTensor image, const RgNetworkOptions *options)
{
    return apply(restore, (Cair){graph, "", options->tlsc_window}, image, options->self_ensemble);
}

RgTensor rg_cair_m(RgGraph *graph, RgTensor image, const RgNetworkOptions *options)
{
    const Cair cair = {graph, "", options->tlsc_window, .multi_scale = true};
    return apply(restore, cair, image, options->self_ensemble);
}

RgTensor rg_cair_merge(RgGraph *graph, RgTensor image, const RgNetworkOptions *options)
{
    return apply(merge, (Cair){graph, ""}, image, options->self_ensemble);
}

RgTensor rg_cair_ensemble(RgGraph *graph, RgTensor image, const RgNetworkOptions *options)
{
    const Cair cair_s = {graph, RG_CAIR_S_PREFIX, options->tlsc_window};
    const Cair cair_m = {graph, RG_CAIR_M_PREFIX, options->tlsc_window, .multi_scale = true};
    const RgTensor s = apply(restore, cair_s, image, options->self_ensemble);
    const RgTensor m = apply(restore, cair_m, image, options->self_ensemble);
    const RgTensor results = rg_graph_add(graph, (RgOp){RG_OP_QUANTISE, .in = {s, m}}, image);

    graph->frozen_ops = graph->ops->len;
    graph->frozen_parameters = graph->parameters->len;
    return rg_cair_merge(graph, results, options);
}
