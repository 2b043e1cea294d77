/* Pixel formats, described by data.
 *
 * Kernels work on blocks of 2x2 pixels, which share their chroma in 4:2:0. In each row of a plane
 * a block is one, two or four little-endian words, and each sample is a bit field of one of them.
 */
#pragma once

#include "../simd/team.h"

typedef enum { RG_YUV, RG_RGB, RG_GREY } RgColourModel;

typedef struct {
    uint8_t plane;
    uint8_t offset; /* bytes from the start of the block to its left sample */
    uint8_t step;   /* bytes on to its right sample; 0 if both pixels share one */
} RgComponent;

typedef struct {
    RgColourModel model;
    uint8_t depth;       /* bits of a sample */
    uint8_t shift;       /* unused bits below them */
    uint8_t chroma_rows; /* per block: 1 or 2 */
    uint8_t block_bytes[3];
    RgComponent component[3]; /* Y, U, V or R, G, B */
} RgLayout;

/* clang-format off */
#define RG_LAYOUTS(X)                                                                   \
    X(NV12,      RG_YUV,   8, 0, 1, {2, 2},    {{0, 0, 1}, {1, 0, 0}, {1, 1, 0}})       \
    X(NV21,      RG_YUV,   8, 0, 1, {2, 2},    {{0, 0, 1}, {1, 1, 0}, {1, 0, 0}})       \
    X(I420,      RG_YUV,   8, 0, 1, {2, 1, 1}, {{0, 0, 1}, {1, 0, 0}, {2, 0, 0}})       \
    X(YV12,      RG_YUV,   8, 0, 1, {2, 1, 1}, {{0, 0, 1}, {2, 0, 0}, {1, 0, 0}})       \
    X(Y42B,      RG_YUV,   8, 0, 2, {2, 1, 1}, {{0, 0, 1}, {1, 0, 0}, {2, 0, 0}})       \
    X(Y444,      RG_YUV,   8, 0, 2, {2, 2, 2}, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}})       \
    X(YUY2,      RG_YUV,   8, 0, 2, {4},       {{0, 0, 2}, {0, 1, 0}, {0, 3, 0}})       \
    X(UYVY,      RG_YUV,   8, 0, 2, {4},       {{0, 1, 2}, {0, 0, 0}, {0, 2, 0}})       \
    X(P010_10LE, RG_YUV,  10, 6, 1, {4, 4},    {{0, 0, 2}, {1, 0, 0}, {1, 2, 0}})       \
    X(I420_10LE, RG_YUV,  10, 0, 1, {4, 2, 2}, {{0, 0, 2}, {1, 0, 0}, {2, 0, 0}})       \
    X(I422_10LE, RG_YUV,  10, 0, 2, {4, 2, 2}, {{0, 0, 2}, {1, 0, 0}, {2, 0, 0}})       \
    X(Y444_10LE, RG_YUV,  10, 0, 2, {4, 4, 4}, {{0, 0, 2}, {1, 0, 2}, {2, 0, 2}})       \
    X(GRAY8,     RG_GREY,  8, 0, 2, {2},       {{0, 0, 1}})                             \
    X(RGB,       RG_RGB,   8, 0, 2, {6},       {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}})       \
    X(BGR,       RG_RGB,   8, 0, 2, {6},       {{0, 2, 3}, {0, 1, 3}, {0, 0, 3}})       \
    X(RGBA,      RG_RGB,   8, 0, 2, {8},       {{0, 0, 4}, {0, 1, 4}, {0, 2, 4}})       \
    X(BGRA,      RG_RGB,   8, 0, 2, {8},       {{0, 2, 4}, {0, 1, 4}, {0, 0, 4}})       \
    X(ARGB,      RG_RGB,   8, 0, 2, {8},       {{0, 1, 4}, {0, 2, 4}, {0, 3, 4}})       \
    X(ABGR,      RG_RGB,   8, 0, 2, {8},       {{0, 3, 4}, {0, 2, 4}, {0, 1, 4}})       \
    X(RGBA64_LE, RG_RGB,  16, 0, 2, {16},      {{0, 0, 8}, {0, 2, 8}, {0, 4, 8}})

#define RG_LAYOUT_NAME(name, ...) RG_LAYOUT_##name,
typedef enum { RG_LAYOUTS(RG_LAYOUT_NAME) RG_LAYOUT_COUNT } RgLayoutName;
/* clang-format on */

constexpr int RG_MAX_BLOCK_BYTES = 16;
constexpr int RG_MAX_SIDE = 16384;

/* For the host; kernels are compiled once per layout, with the layout as a constant. */
extern const RgLayout rg_layouts[RG_LAYOUT_COUNT];

RG_INLINE int rg_components(const RgLayout *layout)
{
    return layout->model == RG_GREY ? 1 : 3;
}

RG_INLINE int rg_sample_bytes(const RgLayout *layout)
{
    return layout->depth > 8 ? 2 : 1;
}

RG_INLINE int rg_word_bytes(const RgLayout *layout, int plane)
{
    const int bytes = layout->block_bytes[plane];
    return bytes == 6 ? 3 : rg_min_int(bytes, 4);
}

/* How many rows of a plane one block spans. */
RG_INLINE int rg_block_rows(const RgLayout *layout, int plane)
{
    return !layout->block_bytes[plane] ? 0 : plane ? layout->chroma_rows : 2;
}

/* How many pixels share one sample of chroma. */
RG_INLINE int rg_chroma_sharing(const RgLayout *layout)
{
    return (layout->component[1].step ? 2 : 4) / layout->chroma_rows;
}

RG_INLINE int rg_plane_rows(const RgLayout *layout, int plane, int height)
{
    return (height * rg_block_rows(layout, plane) + 1) / 2;
}

/* The bytes that `width` pixels take in a row of a plane. */
RG_INLINE int rg_row_bytes(const RgLayout *layout, int plane, int width)
{
    bool shared = false;
    UNROLLED_FOR (c, rg_components(layout))
        shared |= layout->component[c].plane == plane && !layout->component[c].step;
    return (shared ? width + width % 2 : width) * layout->block_bytes[plane] / 2;
}

/* Where the sample of pixel `x` starts in its row. */
RG_INLINE int rg_sample_offset(const RgLayout *layout, int c, int x)
{
    const RgComponent component = layout->component[c];
    return x / 2 * layout->block_bytes[component.plane] + component.offset + x % 2 * component.step;
}

/* Borrowed pixels. */
typedef struct {
    uint8_t *data[3];
    ptrdiff_t stride[3];
} RgPlanes;

/* How a frame's samples stand for R'G'B' in [0, 1]. */
typedef struct {
    float black, range;              /* of Y, or of R, G and B, in code values */
    float chroma_zero, chroma_range; /* of U and V */
    float luma[3];                   /* the shares of R, G and B in Y */
} RgCoding;

typedef struct {
    RgLayoutName layout;
    int width, height;
    RgCoding coding;
    RgPlanes planes;
} RgFrame;

RG_INLINE int rg_block_row_count(const RgFrame *frame)
{
    return (frame->height + 1) / 2;
}
