/* The matrix product on the CPU, for the vectors of lanes.h.
 *
 * It allocates nothing, starts no thread and generates no code, so it cannot fail and has no
 * start-up cost. Both kernels keep a tile of twelve sums in registers, which is what AVX2 has room
 * for and is enough to hide the latency of a fused multiply-add. */
#pragma once

#include "../simd/lanes.h"
#include "cpu.h"

constexpr int TALL_TILE = 6; /* rows */
constexpr int SHORT_TILE = 4;
constexpr int PANEL_COLUMNS = 2 * LANES;
constexpr int PANEL_DEPTH = 256; /* a panel of b stays in the first-level cache */
constexpr int DOT_ROWS = 4;
constexpr int DOT_COLUMNS = 3;
constexpr int FEW_ROWS = 32;               /* with more, copying b into panels pays */
constexpr int DOT_LEAST_DEPTH = 8 * LANES; /* with less, adding the lanes up dominates */

/* A matrix whose element (i, j) is values[i * down + j * across]. */
typedef struct {
    const float *values;
    ptrdiff_t down, across;
} Strided;

RG_INLINE Strided strided(RgMatrix matrix, int rows, int columns)
{
    return matrix.transposed ? (Strided){matrix.values, 1, rows}
                             : (Strided){matrix.values, columns, 1};
}

RG_INLINE Strided starting_at(Strided matrix, int row, int column)
{
    matrix.values += row * matrix.down + column * matrix.across;
    return matrix;
}

/* Rows start at any float. */
typedef vf Unaligned __attribute__((aligned(sizeof(float)), may_alias));

RG_INLINE vf load_lanes(const float *values, int vector)
{
    return ((const Unaligned *)values)[vector];
}

/* Copies the top left corner of b, and pads it with zeros to whole vectors. */
RG_INLINE void copy_panel(float panel[][PANEL_COLUMNS], Strided b, int depth, int columns)
{
    if (columns < PANEL_COLUMNS) {
        for (int k = 0; k < depth; k++)
            UNROLLED_FOR (j, PANEL_COLUMNS)
                panel[k][j] = j < columns ? b.values[k * b.down + j * b.across] : 0;
    } else if (b.across == 1) {
        for (int k = 0; k < depth; k++)
            memcpy(panel[k], b.values + k * b.down, sizeof panel[k]);
    } else {
        for (int k = 0; k < depth; k++)
            UNROLLED_FOR (j, PANEL_COLUMNS)
                panel[k][j] = b.values[k + j * b.across];
    }
}

/* A tile of the product, `height` rows by `vectors` vectors. If a has fewer rows than that, its
 * last is repeated. */
RG_INLINE void multiply_tile(float *tile, ptrdiff_t pitch, bool add, Strided a, Strided panel,
                             int rows, int depth, int height, int vectors)
{
    const float *row[TALL_TILE];
    vf sums[TALL_TILE][2];

    UNROLLED_FOR (i, height) {
        row[i] = starting_at(a, rg_min_int(i, rows - 1), 0).values;
        UNROLLED_FOR (v, vectors)
            sums[i][v] = (vf){0};
    }
    for (ptrdiff_t k = 0; k < depth; k++)
        UNROLLED_FOR (i, height)
            UNROLLED_FOR (v, vectors)
                sums[i][v] += row[i][k * a.across] * load_lanes(panel.values + k * panel.down, v);
    /* Adding the earlier sums last keeps the rounding error of a deep product small. */
    if (add)
        UNROLLED_FOR (i, height)
            UNROLLED_FOR (v, vectors)
                sums[i][v] += load_lanes(tile + i * pitch, v);
    UNROLLED_FOR (i, height)
        UNROLLED_FOR (v, vectors)
            ((Unaligned *)(tile + i * pitch))[v] = sums[i][v];
}

/* Multiplies all rows of a by a panel. A tile that reaches past an edge goes through a copy. */
RG_INLINE void multiply_panel(float *product, ptrdiff_t pitch, bool add, Strided a, Strided panel,
                              int rows, int columns, int depth, int vectors)
{
    const int whole = columns == vectors * LANES ? rows : 0;
    int top = 0;

    for (; top + TALL_TILE <= whole && whole - top != 2 * SHORT_TILE; top += TALL_TILE)
        multiply_tile(product + top * pitch, pitch, add, starting_at(a, top, 0), panel, TALL_TILE,
                      depth, TALL_TILE, vectors);
    for (; top + SHORT_TILE <= whole; top += SHORT_TILE)
        multiply_tile(product + top * pitch, pitch, add, starting_at(a, top, 0), panel, SHORT_TILE,
                      depth, SHORT_TILE, vectors);
    for (; top < rows; top += TALL_TILE) {
        float tile[TALL_TILE][PANEL_COLUMNS];

        multiply_tile(tile[0], PANEL_COLUMNS, false, starting_at(a, top, 0), panel, rows - top,
                      depth, TALL_TILE, vectors);
        for (int i = 0; i < rg_min_int(TALL_TILE, rows - top); i++) {
            float *to = product + (top + i) * pitch;
            for (int j = 0; j < columns; j++)
                to[j] = add ? to[j] + tile[i][j] : tile[i][j];
        }
    }
}

/* A panel is a block of b whose rows are one or two vectors. */
RG_INLINE void multiply_by_panels(float *product, bool add, Strided a, Strided b, int rows,
                                  int columns, int depth)
{
    alignas(vf) float copy[PANEL_DEPTH][PANEL_COLUMNS];

    for (int k = 0; k < depth; k += PANEL_DEPTH, add = true) {
        const int deep = rg_min_int(depth - k, PANEL_DEPTH);
        const Strided part = starting_at(a, 0, k);

        for (int left = 0; left < columns; left += PANEL_COLUMNS) {
            const int wide = rg_min_int(columns - left, PANEL_COLUMNS);
            Strided panel = starting_at(b, k, left);

            if (b.across != 1 || wide % LANES || rows > FEW_ROWS) {
                copy_panel(copy, panel, deep, wide);
                panel = (Strided){copy[0], PANEL_COLUMNS, 1};
            }
            if (wide > LANES)
                multiply_panel(product + left, columns, add, part, panel, rows, wide, deep, 2);
            else
                multiply_panel(product + left, columns, add, part, panel, rows, wide, deep, 1);
        }
    }
}

RG_INLINE float lane_total(vf values)
{
    float lanes[LANES], total = 0;

    memcpy(lanes, &values, sizeof values);
    for (int i = 0; i < LANES; i++)
        total += lanes[i];
    return total;
}

/* The dot products of `height` rows of a with each column of b. Both lie along the depth. */
RG_INLINE void multiply_by_dots(float *product, const float *a, const float *b, int height,
                                int columns, ptrdiff_t depth)
{
    for (int left = 0; left < columns; left += DOT_COLUMNS) {
        vf sums[DOT_ROWS][DOT_COLUMNS] = {0};
        ptrdiff_t column[DOT_COLUMNS];

        UNROLLED_FOR (j, DOT_COLUMNS)
            column[j] = rg_min_int(left + j, columns - 1);
        for (ptrdiff_t k = 0; k < depth; k += LANES)
            UNROLLED_FOR (i, height)
                UNROLLED_FOR (j, DOT_COLUMNS)
                    sums[i][j] +=
                        load_lanes(a + i * depth + k, 0) * load_lanes(b + column[j] * depth + k, 0);
        UNROLLED_FOR (i, height)
            UNROLLED_FOR (j, DOT_COLUMNS)
                product[(ptrdiff_t)i * columns + column[j]] = lane_total(sums[i][j]);
    }
}

static void multiply(float *product, bool add, RgMatrix a, RgMatrix b, int rows, int columns,
                     int depth)
{
    if (add || a.transposed || !b.transposed || rows > FEW_ROWS || depth < DOT_LEAST_DEPTH ||
        depth % LANES) {
        multiply_by_panels(product, add, strided(a, rows, depth), strided(b, depth, columns), rows,
                           columns, depth);
        return;
    }
    ptrdiff_t row = 0;
    for (; row + DOT_ROWS <= rows; row += DOT_ROWS)
        multiply_by_dots(product + row * columns, a.values + row * depth, b.values, DOT_ROWS,
                         columns, depth);
    for (; row < rows; row++)
        multiply_by_dots(product + row * columns, a.values + row * depth, b.values, 1, columns,
                         depth);
}
