#include "frame.h"

#include "kernels/scene/view.h"

#define SAME_NUMBER(name, ...) static_assert((int)REGRADE_FORMAT_##name == RG_LAYOUT_##name);
RG_LAYOUTS(SAME_NUMBER)
static_assert(REGRADE_MAX_SIDE == RG_MAX_SIDE);

static const struct {
    float red, blue;
} luma_shares[] = {
    [REGRADE_MATRIX_BT709] = {0.2126f, 0.0722f},  [REGRADE_MATRIX_BT601] = {0.299f, 0.114f},
    [REGRADE_MATRIX_BT2020] = {0.2627f, 0.0593f}, [REGRADE_MATRIX_SMPTE240M] = {0.212f, 0.087f},
    [REGRADE_MATRIX_FCC] = {0.30f, 0.11f},
};

static const unsigned orientations[] = {
    [REGRADE_UPRIGHT] = 0,
    [REGRADE_TURN_90] = RG_MIRROR_X | RG_TRANSPOSE,
    [REGRADE_TURN_180] = RG_MIRROR_X | RG_MIRROR_Y,
    [REGRADE_TURN_270] = RG_MIRROR_Y | RG_TRANSPOSE,
    [REGRADE_FLIP_HORIZONTAL] = RG_MIRROR_X,
    [REGRADE_FLIP_VERTICAL] = RG_MIRROR_Y,
    [REGRADE_FLIP_DIAGONAL] = RG_TRANSPOSE,
    [REGRADE_FLIP_ANTIDIAGONAL] = RG_MIRROR_X | RG_MIRROR_Y | RG_TRANSPOSE,
};

static RgCoding coding_of(const RegradeFrame *frame)
{
    const int depth = rg_layouts[frame->format].depth;
    const float level = (float)(1 << (depth - 8)), highest = (float)((1 << depth) - 1);
    const float red = luma_shares[frame->matrix].red, blue = luma_shares[frame->matrix].blue;
    const bool limited = frame->range == REGRADE_RANGE_LIMITED;

    return (RgCoding){limited ? 16 * level : 0,
                      limited ? 219 * level : highest,
                      128 * level,
                      limited ? 224 * level : highest,
                      {red, 1 - red - blue, blue}};
}

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID, __VA_ARGS__), FALSE)

gboolean rg_frame_from(RgFrame *to, const RegradeFrame *frame, const RegradeFrame *pixels,
                       GError **error)
{
    if ((unsigned)frame->format >= RG_LAYOUT_COUNT ||
        (unsigned)frame->matrix >= G_N_ELEMENTS(luma_shares) ||
        (unsigned)frame->orientation >= G_N_ELEMENTS(orientations))
        return FAIL("The frame's format, matrix or orientation is unknown");
    if (MIN(frame->width, frame->height) < 1 || MAX(frame->width, frame->height) > RG_MAX_SIDE)
        return FAIL("The frame is %dx%d, and each side must be from 1 to %d", frame->width,
                    frame->height, RG_MAX_SIDE);

    const RgLayout *layout = &rg_layouts[frame->format];
    *to = (RgFrame){(RgLayoutName)frame->format, frame->width, frame->height, coding_of(frame)};
    for (int plane = 0; plane < 3 && layout->block_bytes[plane]; plane++) {
        const int word = rg_word_bytes(layout, plane);
        const gsize alignment = frame->memory == REGRADE_MEMORY_CUDA && word != 3 ? (gsize)word : 1;

        if (!pixels->data[plane] ||
            ABS(pixels->stride[plane]) < rg_row_bytes(layout, plane, frame->width))
            return FAIL("Plane %d of the frame is missing, or its stride is shorter than a row",
                        plane);
        if (((gsize)pixels->data[plane] | (gsize)pixels->stride[plane]) % alignment)
            return FAIL("Plane %d of the frame, in CUDA memory, is not aligned to %zu bytes", plane,
                        alignment);
        to->planes.data[plane] = pixels->data[plane];
        to->planes.stride[plane] = pixels->stride[plane];
    }
    return TRUE;
}

RgWhere rg_frame_where(const RegradeFrame *frame)
{
    const bool on_device = frame->memory == REGRADE_MEMORY_CUDA;
    return (RgWhere){on_device, on_device ? frame->cuda_stream : NULL};
}

RgFrame rg_frame_field(const RgFrame *frame, int field)
{
    RgFrame half = *frame;

    half.height = (frame->height + 1 - field) / 2;
    for (int plane = 0; plane < 3 && half.planes.data[plane]; plane++) {
        half.planes.data[plane] += field * half.planes.stride[plane];
        half.planes.stride[plane] *= 2;
    }
    return half;
}

unsigned rg_frame_orientation(const RegradeFrame *frame)
{
    return orientations[frame->orientation];
}
