#include "layers.h"

#include "kernels/scene/view.h"

const char *rg_format_name(char *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(name, RG_LONGEST_NAME, format, arguments);
    va_end(arguments);
    return name;
}

/* Adds an operation that slides a window over in[0]. */
static RgTensor add_windowed(RgGraph *graph, RgOp op, int channels)
{
    return rg_graph_add(graph, op,
                        (RgTensor){(op.in[0].height + 2 * op.pad - op.size) / op.stride + 1,
                                   (op.in[0].width + 2 * op.pad - op.size) / op.stride + 1,
                                   channels});
}

RgTensor rg_conv(RgGraph *graph, const char *name, RgTensor in, RgConv conv)
{
    const bool pytorch = graph->convention == RG_PYTORCH;
    const int size = MAX(conv.size, 1), side = conv.dense ? 0 : size;
    const int inputs = conv.inputs ? conv.inputs : in.channels, patch = size * size * in.channels;
    const int quarter = conv.shuffled ? rg_whole_vectors(conv.outputs / 4) : 0;
    const int channels = !pytorch        ? conv.outputs
                         : conv.shuffled ? 4 * quarter
                                         : rg_whole_vectors(conv.outputs);
    RgParameter weight = {.shape = {conv.outputs, size, size, inputs},
                          .count = channels * patch,
                          .fill = conv.from_zero ? RG_FILL_ZEROS : RG_FILL_RANDOM,
                          .decays = true,
                          .head = conv.head,
                          .fan_in = size * size * inputs};
    RgParameter bias = {.shape = {conv.outputs},
                        .count = channels,
                        .fan_in = weight.fan_in,
                        .packing = {.per_output = 1, .per_quarter = quarter}};
    RgOp op = {RG_OP_CONV,        conv.activation,      size, MAX(conv.stride, 1), conv.pad,
               .bias = RG_ABSENT, .in = {in, conv.plus}};

    if (pytorch) {
        memcpy(weight.shape, (const int[]){conv.outputs, inputs, side, side}, sizeof weight.shape);
        weight.packing = (RgPacking){conv.first_input, patch, in.channels, quarter};
        weight.fill = bias.fill = RG_FILL_UNIFORM;
    }
    op.weight = rg_graph_add_parameter(graph, name, "weight", weight);
    if (!conv.unbiased)
        *(conv.carry_bias ? conv.carry_bias : &op.bias) =
            rg_graph_add_parameter(graph, name, "bias", bias);
    graph->largest_patch = MAX(graph->largest_patch, patch);
    return add_windowed(graph, op, channels);
}

RgTensor rg_norm(RgGraph *graph, const char *name, RgTensor in)
{
    RgOp op = {RG_OP_NORM, .in = {in}};

    op.weight = rg_graph_add_parameter(graph, name, "weight",
                                       (RgParameter){.shape = {in.channels}, .fill = RG_FILL_ONES});
    op.bias = rg_graph_add_parameter(graph, name, "bias", (RgParameter){.shape = {in.channels}});
    return rg_graph_add(graph, op, in);
}

RgTensor rg_multiply(RgGraph *graph, RgTensor in, RgTensor factor, RgTensor plus)
{
    return rg_graph_add(graph, (RgOp){RG_OP_MULTIPLY, .in = {in, factor, plus}}, in);
}

RgTensor rg_gate(RgGraph *graph, RgTensor in, int carried_bias)
{
    return rg_graph_add(graph, (RgOp){RG_OP_GATE, .in = {in}, .carried_bias = carried_bias},
                        (RgTensor){in.height, in.width, in.channels / 2});
}

RgTensor rg_depthwise_gate(RgGraph *graph, const char *name, RgTensor in, int carried_bias)
{
    RgParameter weight = {
        .shape = {3, 3, in.channels}, .fill = RG_FILL_RANDOM, .decays = true, .fan_in = 9};
    RgParameter bias = {.shape = {in.channels}, .fan_in = 9};
    RgOp op = {RG_OP_DEPTHWISE_GATE,        .size = 3, .stride = 1, .pad = 1, .in = {in},
               .carried_bias = carried_bias};

    if (graph->convention == RG_PYTORCH) {
        memcpy(weight.shape, (const int[]){in.channels, 1, 3, 3}, sizeof weight.shape);
        weight.packing = (RgPacking){.per_output = 1, .per_tap = in.channels};
        weight.fill = bias.fill = RG_FILL_UNIFORM;
    }
    op.weight = rg_graph_add_parameter(graph, name, "weight", weight);
    op.bias = rg_graph_add_parameter(graph, name, "bias", bias);
    return add_windowed(graph, op, in.channels / 2);
}

RgTensor rg_residual(RgGraph *graph, const char *name, const char *scale, RgTensor in,
                     int carried_bias, RgTensor plus)
{
    RgOp op = {RG_OP_RESIDUAL, .in = {in, plus}, .carried_bias = carried_bias};

    op.weight =
        rg_graph_add_parameter(graph, name, scale, (RgParameter){.shape = {1, in.channels, 1, 1}});
    return rg_graph_add(graph, op, in);
}

RgTensor rg_resample(RgGraph *graph, RgTensor first, RgTensor second, RgResampler down, int height,
                     RgResampler across, int width)
{
    const RgOp op = {RG_OP_RESAMPLE, .in = {first, second}, .down = down, .across = across};
    return rg_graph_add(graph, op, (RgTensor){height, width, first.channels + second.channels});
}

RgTensor rg_window_means(RgGraph *graph, RgTensor in, int window)
{
    RgTensor shape = in;

    shape.height -= MIN(window, in.height) - 1;
    in = rg_graph_add(graph, (RgOp){RG_OP_BOX, .in = {in}, .down = RG_BOX}, shape);
    shape.width -= MIN(window, in.width) - 1;
    return rg_graph_add(graph, (RgOp){RG_OP_BOX, .in = {in}, .across = RG_BOX}, shape);
}

RgTensor rg_pool(RgGraph *graph, RgTensor in, int size, int averaged)
{
    const RgOp op = {RG_OP_POOL, .size = size, .stride = size, .averaged = averaged, .in = {in}};

    g_assert(size % 4 == 0 && averaged % RG_VECTOR == 0);
    return add_windowed(graph, op, in.channels);
}

RgTensor rg_look_up(RgGraph *graph, const char *name, int channels, int stride)
{
    const RgParameter table = {.shape = {RG_TABLE_SIDE * RG_TABLE_SIDE * RG_TABLE_SIDE, channels},
                               .decays = true,
                               .sparse = true};
    const RgOp op = {RG_OP_LOOK_UP, .size = 1, .stride = stride, .in = {graph->input},
                     .weight = rg_graph_add_parameter(graph, name, "table", table)};
    return add_windowed(graph, op, channels);
}

RgTensor rg_flatten(RgGraph *graph, RgTensor first, RgTensor second)
{
    const int values = rg_pixels(&first) * first.channels + rg_pixels(&second) * second.channels;

    return rg_graph_add(graph, (RgOp){RG_OP_FLATTEN, .in = {first, second}},
                        (RgTensor){1, 1, values});
}

RgTensor rg_max_pool(RgGraph *graph, RgTensor in)
{
    return add_windowed(graph, (RgOp){RG_OP_MAX_POOL, .size = 2, .stride = 2, .in = {in}},
                        in.channels);
}

RgTensor rg_shuffle(RgGraph *graph, RgTensor in, RgTensor plus)
{
    return rg_graph_add(graph, (RgOp){RG_OP_SHUFFLE, .in = {in, plus}, .gain = 1},
                        (RgTensor){2 * in.height, 2 * in.width, in.channels / 4});
}

RgTensor rg_mix(RgGraph *graph, RgTensor in, unsigned orientation, float gain, RgTensor plus)
{
    const RgOp op = {RG_OP_MIX, .in = {in, plus}, .orientation = orientation, .gain = gain};
    return rg_graph_add(
        graph, op, orientation & RG_TRANSPOSE ? (RgTensor){in.width, in.height, in.channels} : in);
}

unsigned rg_orientation_inverse(unsigned orientation)
{
    const unsigned mirrors = RG_MIRROR_X | RG_MIRROR_Y;
    const bool quarter_turn =
        orientation & RG_TRANSPOSE && orientation & mirrors && (orientation & mirrors) != mirrors;
    return quarter_turn ? orientation ^ mirrors : orientation;
}
