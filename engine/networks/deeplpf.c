/* DeepLPF (Moran et al., CVPR 2020): as its authors released it, and with the paper's options. */
#include "kernels/layers/deeplpf.h"
#include "networks.h"

enum { LEVELS = 4, FEATURES = 64, HEAD_SIDE = 300, HEAD_LAYERS = 4, BAYER_PLANES = 4 };

#define UNET(format, ...) RG_NAME("backbonenet.unet." format, ##__VA_ARGS__)

/* A 3x3 convolution of two tensors' channels, with mirrored borders. */
static RgTensor reflected(RgGraph *graph, const char *name, RgTensor in, RgTensor more,
                          RgConv layer)
{
    layer.size = 3;
    in = rg_resample(graph, in, more, RG_REFLECT, in.height + 2, RG_REFLECT, in.width + 2);
    return rg_conv(graph, name, in, layer);
}

static RgTensor double_conv(RgGraph *graph, const char *name, RgTensor in, RgTensor more,
                            RgConv layer)
{
    layer.activation = RG_BARELY_LEAKY;
    in = reflected(graph, RG_NAME("%s.conv1", name), in, more, layer);
    layer.inputs = layer.outputs;
    return reflected(graph, RG_NAME("%s.conv2", name), in, RG_NO_TENSOR, layer);
}

static RgTensor unet(RgGraph *graph, RgTensor image, const RgLpfDesign *design)
{
    RgTensor skips[LEVELS], t = image;

    for (int level = 0; level < LEVELS; level++) {
        const int inputs = level ? t.channels : design->raw ? BAYER_PLANES : 3;
        skips[level] = double_conv(graph, UNET("dconv_down%d", level + 1), t, RG_NO_TENSOR,
                                   (RgConv){design->width << level, .inputs = inputs});
        t = rg_max_pool(graph, skips[level]);
    }
    t = double_conv(graph, UNET("dconv_down5"), t, RG_NO_TENSOR, (RgConv){.outputs = t.channels});
    rg_label(graph, "bottleneck");
    for (int level = LEVELS; level--;) {
        const RgTensor skip = skips[level];
        /* The authors enlarge first. This way round is the same, at a quarter of the cost. */
        t = rg_conv(graph, UNET("up_conv1x1_%d", LEVELS - level), t,
                    (RgConv){.outputs = t.channels});
        t = rg_resample(graph, t, RG_NO_TENSOR, RG_REPEAT, skip.height, RG_REPEAT_LATE, skip.width);
        t = double_conv(graph, UNET("dconv_up%d", level + 1), t, skip,
                        (RgConv){.outputs = skip.channels});
    }
    if (!design->raw)
        return rg_add(
            graph, double_conv(graph, UNET("conv_last"), t, RG_NO_TENSOR, (RgConv){.outputs = 3}),
            image);
    /* The mosaic joins in as more features, in place of the skip that an image has. */
    t = reflected(graph, UNET("conv_raw"), t, image,
                  (RgConv){4 * 3, .inputs = t.channels + BAYER_PLANES, .shuffled = true});
    return rg_shuffle(graph, t, RG_NO_TENSOR);
}

/* Predicts a filter's parameters from the features that are not the image, and from `image`. */
static RgTensor head(RgGraph *graph, const char *filter, RgTensor features, RgTensor image,
                     int outputs)
{
    const char *name = RG_NAME("deeplpfnet.%s_filter", filter);
    const RgOp resize = {RG_OP_RESAMPLE, .in = {features, image}, .down = RG_BILINEAR,
                         .across = RG_BILINEAR};
    /* Only the first vector of `image` is taken. */
    RgTensor t =
        rg_graph_add(graph, resize, (RgTensor){HEAD_SIDE, HEAD_SIDE, FEATURES + RG_VECTOR});

    for (int i = 0; i < HEAD_LAYERS; i++) {
        const RgConv layer = {
            FEATURES, 3, 2, 1, RG_BARELY_LEAKY, .inputs = FEATURES, .first_input = i ? 0 : 3};
        t = rg_conv(graph, RG_NAME("%s.%s_layer%d.conv", name, filter, 2 * i + 1),
                    i ? rg_max_pool(graph, t) : t, layer);
    }
    t = rg_conv(graph, RG_NAME("%s.fc_%s", name, filter), rg_window_means(graph, t, G_MAXINT),
                (RgConv){outputs, .dense = true});
    rg_label(graph, RG_NAME("%s_params", filter));
    return t;
}

static RgTensor cubic_filter(RgGraph *graph, RgTensor features, int terms)
{
    const RgTensor shape = {features.height, features.width, RG_VECTOR};
    RgOp op = {RG_OP_CUBIC, .size = terms, .in = {features}};

    /* This head's image is the features' first channels. */
    if (terms)
        op.in[1] = head(graph, "cubic", features, features, 3 * terms);
    return rg_graph_add(graph, op, shape);
}

static RgTensor local_filters(RgGraph *graph, const char *filter, RgOp op, RgTensor features,
                              RgTensor image)
{
    if (!op.size)
        return RG_NO_TENSOR;
    op.in[0] = head(graph, filter, features, image, op.size * DEEPLPF_FILTER_VALUES);
    op.in[1] = rg_graph_add(graph, (RgOp){RG_OP_SQUASH, .in = {op.in[0]}}, op.in[0]);
    const RgTensor map = rg_graph_add(graph, op, image);
    rg_label(graph, RG_NAME("%s_map", filter));
    return map;
}

static RgTensor network(RgGraph *graph, RgTensor image, const RgLpfDesign *design, bool as_released)
{
    const RgTensor backbone = unet(graph, image, design);
    rg_label(graph, "unet");
    const RgTensor features = reflected(graph, "backbonenet.final_conv", backbone, RG_NO_TENSOR,
                                        (RgConv){FEATURES, .inputs = 3});
    rg_label(graph, "y1");
    const RgTensor curved = cubic_filter(graph, features, design->cubic_terms);
    rg_label(graph, "y2");

    const RgTensor graduated = local_filters(
        graph, "graduated",
        (RgOp){RG_OP_GRADUATED, .size = design->graduated, .as_released = as_released}, features,
        curved);
    const RgTensor elliptical = local_filters(
        graph, "elliptical",
        (RgOp){RG_OP_ELLIPTICAL, .size = design->elliptical, .as_released = as_released}, features,
        curved);
    const RgTensor map = !graduated.channels    ? elliptical
                         : !elliptical.channels ? graduated
                                                : rg_add(graph, graduated, elliptical);
    return rg_graph_add(graph, (RgOp){RG_OP_FUSE, .in = {curved, map, features}}, curved);
}

RgTensor rg_deeplpf(RgGraph *graph, RgTensor image, G_GNUC_UNUSED const RgNetworkOptions *options)
{
    return network(graph, image, &RG_LPF_AS_RELEASED, true);
}

RgTensor rg_lpf_unet(RgGraph *graph, RgTensor image, const RgNetworkOptions *options)
{
    return network(graph, image, &options->design, false);
}
