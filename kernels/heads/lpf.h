/* From lpf-video's output to a grade: DeepLPF's filters, read so that they are continuous and
 * neutral at zero. x and y run from -1 to 1 across the picture.
 *
 *   dense       D(v), a rising cubic for each of 16x16 cells
 *   cubic       v' = D(v) + P(x, y, v)
 *   graduated   g = 1 + s w              w falls 1, 1/2, 0 across two bands
 *   elliptical  e = 1 + s max(0, 1 - q)  q is the ellipse's quadratic form
 *   fusion      out = v' (g1 g2 g3 + e1 e2 e3 - 1)
 */
#pragma once

#include "../pixel/grade.h"

constexpr int LPF_INSTANCES = 3; /* of each type of filter, as in the paper */
constexpr int LPF_USUAL_FILTERS = 2 * LPF_INSTANCES;
constexpr int LPF_MOST_FILTERS = 2 * 5;
constexpr int LPF_CUBIC_TERMS = 20;
constexpr int LPF_TONE_TERMS = 6;
constexpr int LPF_CELLS = RG_SEGMENTS; /* of the dense head, along each side */

#define LPF_MATRIX_SCALE 0.15f
#define LPF_OFFSET_SCALE 0.05f
#define LPF_CUBIC_SCALE 0.04f
#define LPF_TINT_SCALE 0.1f    /* of a local filter's colour, beside its brightness */
#define LPF_CHANNEL_SCALE 0.5f /* of a channel's own curve, beside the common one */
#define LPF_CELL_RANGE 8.0f    /* bounds a cell's logarithms */
#define LPF_LEAST_WIDTH 0.4f   /* of a band or an axis: a fifth of the picture, so no edge shows */
#define LPF_WIDTH_RANGE 1.6f   /* how much wider it can be */
#define LPF_LEAST_FUSION 0.1f  /* keeps the picture from turning negative */

typedef struct {
    float brightness, tint[3];
    float angle, centre[2];
    float width[2]; /* of the two bands, or the two half axes */
} LpfFilter;

/* The network's output. All zeros is the identity. */
typedef struct {
    float need; /* the logit of "this picture is faulty" */
    float exposure, balance[3];
    float matrix[3][4];
    float tone[LPF_TONE_TERMS]; /* a cosine series for the logarithm of the curve's slope */
    float cubic[3][LPF_CUBIC_TERMS];
    LpfFilter filter[LPF_MOST_FILTERS]; /* a network may end after the usual ones */
} LpfOutput;

/* A cubic that can only rise, so that no tones change places. All three are logarithms: of its
 * gain at white, and of its slopes at black and at white over the one in between. So it can lift a
 * face and leave the window beside it, though the two share a cell. */
typedef struct {
    float gain, shadows, highlights;
} LpfCell;

/* What follows the filters in the output of a network with a dense head. */
typedef struct {
    /* A curve for each channel, which mends a cast and leaves burnt highlights white. */
    float tone[3][LPF_TONE_TERMS];
    LpfCell cell[LPF_CELLS * LPF_CELLS]; /* in blocks of 2x2: see lpf_cell_index() */
} LpfDense;

RG_INLINE int lpf_cell_index(int row, int column)
{
    return (row / 2 * LPF_CELLS + column / 2 * 2 + row % 2) * 2 + column % 2;
}

/* One of the four cells that meet at a node. At the picture's edge some count twice. */
RG_INLINE int lpf_cell_at(int node, int corner)
{
    return lpf_cell_index(rg_clamp_int(node / RG_KNOTS - corner / 2, 0, LPF_CELLS - 1),
                          rg_clamp_int(node % RG_KNOTS - corner % 2, 0, LPF_CELLS - 1));
}

/* The slopes of the three legs of a node's Bezier curve, from the mean of its cells. */
RG_INLINE void lpf_dense_slopes(const LpfDense *dense, int node, float slope[3])
{
    LpfCell mean = {0, 0, 0};

    UNROLLED_FOR (corner, dense ? 4 : 0) {
        const LpfCell *cell = &dense->cell[lpf_cell_at(node, corner)];
        mean.gain += cell->gain / 4;
        mean.shadows += cell->shadows / 4;
        mean.highlights += cell->highlights / 4;
    }
    const float low = expf(rg_min(mean.shadows, LPF_CELL_RANGE)),
                high = expf(rg_min(mean.highlights, LPF_CELL_RANGE));
    slope[1] = 3 * expf(rg_min(mean.gain, LPF_CELL_RANGE)) / (low + 1 + high);
    slope[0] = slope[1] * low;
    slope[2] = slope[1] * high;
}

/* The usual graduated filters come first, then the usual elliptical ones, and then the two types in
 * turn. */
RG_INLINE bool lpf_is_elliptical(int filter)
{
    return filter < LPF_USUAL_FILTERS ? filter >= LPF_INSTANCES : filter % 2;
}

RG_INLINE int lpf_instance(int filter)
{
    return filter < LPF_USUAL_FILTERS ? filter % LPF_INSTANCES : filter / 2;
}

/* A filter in the picture's own terms. */
typedef struct {
    float scale[3];
    float cosine, sine, centre[2], width[2];
} LpfShape;

/* The instances start at different angles, or they would all learn the same. */
RG_INLINE LpfShape lpf_shape(const LpfOutput *output, int index)
{
    const LpfFilter *filter = &output->filter[index];
    const float instance = (float)lpf_instance(index) - (index < LPF_USUAL_FILTERS ? 0 : 2.5f);
    const float angle = filter->angle + RG_PI / 2 + instance * (2 * RG_PI / LPF_INSTANCES);
    LpfShape shape;

    UNROLLED_FOR (c, 3)
        shape.scale[c] = expf(tanhf(filter->brightness + LPF_TINT_SCALE * filter->tint[c])) - 1;
    shape.cosine = cosf(angle);
    shape.sine = sinf(angle);
    UNROLLED_FOR (axis, 2) {
        shape.centre[axis] = tanhf(filter->centre[axis]);
        shape.width[axis] =
            LPF_LEAST_WIDTH + LPF_WIDTH_RANGE * rg_sigmoid(filter->width[axis] + 1 - instance);
    }
    return shape;
}

/* A point along and across a filter's direction. */
RG_INLINE void lpf_turn(const LpfShape *shape, float x, float y, float turned[2])
{
    const float dx = x - shape->centre[0], dy = y - shape->centre[1];
    turned[0] = dx * shape->cosine + dy * shape->sine;
    turned[1] = dy * shape->cosine - dx * shape->sine;
}

RG_INLINE float lpf_graduated(const LpfShape *shape, const float turned[2])
{
    const float band = turned[0] < 0 ? shape->width[0] : shape->width[1];
    return rg_clamp(0.5f + turned[0] / (2 * band), 0, 1);
}

RG_INLINE float lpf_elliptical(const LpfShape *shape, const float turned[2])
{
    const float along = turned[0] / shape->width[0], across = turned[1] / shape->width[1];
    return rg_max(0, 1 - along * along - across * across);
}

/* The cubic's 20 terms are these monomials in x and y: all ten times 1, the first six times v, the
 * first three times v^2, and the first times v^3. */
RG_INLINE void lpf_monomials(float x, float y, float monomial[10])
{
    const float all[10] = {1,     x,         y,         x * x,     x * y,
                           y * y, x * x * x, x * x * y, x * y * y, y * y * y};
    UNROLLED_FOR (i, 10)
        monomial[i] = all[i];
}

RG_INLINE int lpf_first_term(int power)
{
    return power == 0 ? 0 : power == 1 ? 10 : power == 2 ? 16 : power == 3 ? 19 : LPF_CUBIC_TERMS;
}

/* All that the filters come to at one node of the field. */
typedef struct {
    float monomial[10];
    float turned[LPF_MOST_FILTERS][2], weight[LPF_MOST_FILTERS];
    float product[2][3]; /* of the graduated filters, and of the elliptical */
    float fusion[3];
    float slope[3]; /* of the dense head's curve */
    float cubic[3][4];
} LpfNode;

RG_INLINE void lpf_node(LpfNode *node, const LpfOutput *output, const LpfDense *dense,
                        const LpfShape *shapes, int filters, int index)
{
    const float x = rg_knot_position(index % RG_KNOTS), y = rg_knot_position(index / RG_KNOTS);

    lpf_monomials(x, y, node->monomial);
    UNROLLED_FOR (c, 3)
        node->product[0][c] = node->product[1][c] = 1;
    UNROLLED_FOR (i, LPF_MOST_FILTERS) {
        if (i >= filters)
            continue;
        lpf_turn(&shapes[i], x, y, node->turned[i]);
        node->weight[i] = lpf_is_elliptical(i) ? lpf_elliptical(&shapes[i], node->turned[i])
                                               : lpf_graduated(&shapes[i], node->turned[i]);
        UNROLLED_FOR (c, 3)
            node->product[lpf_is_elliptical(i)][c] *= 1 + shapes[i].scale[c] * node->weight[i];
    }
    lpf_dense_slopes(dense, index, node->slope);
    const float *slope = node->slope;
    const float bezier[4] = {0, slope[0], slope[1] - slope[0],
                             (slope[0] - 2 * slope[1] + slope[2]) / 3};

    UNROLLED_FOR (c, 3) {
        node->fusion[c] = rg_max(node->product[0][c] + node->product[1][c] - 1, LPF_LEAST_FUSION);
        UNROLLED_FOR (power, 4) {
            const int first = lpf_first_term(power);
            float sum = 0;
            UNROLLED_FOR (i, lpf_first_term(power + 1) - first)
                sum += output->cubic[c][first + i] * node->monomial[i];
            node->cubic[c][power] = bezier[power] + LPF_CUBIC_SCALE * sum;
        }
    }
}

RG_INLINE float lpf_gain(const LpfOutput *output, int channel)
{
    return expf(rg_clamp(output->exposure + 0.25f * output->balance[channel], -4, 4));
}

RG_INLINE float lpf_tone_basis(int term, int segment)
{
    return cosf(RG_PI * (float)(term + 1) * ((float)segment + 0.5f) / RG_SEGMENTS) /
           (float)(2 * term + 2);
}

RG_INLINE float lpf_tone_slope(const LpfOutput *output, const LpfDense *dense, int c, int segment)
{
    float sum = 0;
    UNROLLED_FOR (term, LPF_TONE_TERMS)
        sum += (output->tone[term] + (dense ? LPF_CHANNEL_SCALE * dense->tone[c][term] : 0)) *
               lpf_tone_basis(term, segment);
    return expf(rg_clamp(sum, -4, 4));
}

RG_INLINE void lpf_field(RgGrade *grade, const LpfOutput *output, const LpfDense *dense,
                         const LpfShape *shapes, int filters, float amount)
{
    TEAM_FOR (index, RG_NODES) {
        LpfNode node;
        lpf_node(&node, output, dense, shapes, filters, index);
        UNROLLED_FOR (i, 3 * 4) {
            const int c = i / 4, power = i % 4;
            grade->field[index][c][power] =
                amount * (node.fusion[c] * node.cubic[c][power] - (float)(power == 1));
        }
    }
    team_sync();
}

/* With `local` false, the grade has its global adjustments alone. `dense` may be NULL. */
RG_INLINE void lpf_grade(RgGrade *grade, const LpfOutput *output, const LpfDense *dense,
                         int filters, bool local)
{
    TEAM_SHARED LpfShape shapes[LPF_MOST_FILTERS];
    TEAM_SHARED float slope[3][RG_SEGMENTS];

    TEAM_FOR (i, filters)
        shapes[i] = lpf_shape(output, i);
    TEAM_FOR (i, 3 * RG_SEGMENTS)
        slope[i / RG_SEGMENTS][i % RG_SEGMENTS] =
            lpf_tone_slope(output, dense, i / RG_SEGMENTS, i % RG_SEGMENTS);
    team_sync();

    TEAM_FOR (i, 3 * 4) {
        const int c = i / 4, from = i % 4;
        const float scale = from < 3 ? LPF_MATRIX_SCALE : LPF_OFFSET_SCALE,
                    same = (float)(c == from);
        grade->matrix[c][from] =
            lpf_gain(output, c) * (same + scale * output->matrix[c][from]) - same;
    }
    /* The slopes are positive and scaled to end at white, so the curve can only rise. */
    TEAM_FOR (i, 3 * RG_KNOTS) {
        const int c = i / RG_KNOTS, knot = i % RG_KNOTS;
        float below = 0, all = 0;
        UNROLLED_FOR (segment, RG_SEGMENTS) {
            below += segment < knot ? slope[c][segment] : 0;
            all += slope[c][segment];
        }
        grade->first_curve[c][knot] = 0;
        grade->last_curve[c][knot] = below / all - (float)knot / RG_SEGMENTS;
    }
    lpf_field(grade, output, dense, shapes, filters, (float)local);
}
