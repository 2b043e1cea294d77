/* Regularised least squares, by Levenberg and Marquardt's method, from the identity.
 *
 * The unknowns are both curves, the matrix, and a field that is a polynomial in x and y. The
 * regularisation keeps the curves straight and the field small where a thumbnail has no colours. */
#include "fit.h"

#include "derivative.h"
#include "kernels/cpu.h"
#include "kernels/layers/vector.h"
#include "kernels/scene/thumbnail.h"
#include "kernels/simd/per_target.h"

enum {
    STEPS = 6,
    CELLS = RG_THUMB_CELLS / 2, /* one colour of a chequerboard */
    DEGREE = 6,
    SHAPES = (DEGREE + 1) * (DEGREE + 2) / 2,
    POWERS = 3, /* of the intensity; the curves have the finer detail */
};

/* Penalties on squares, beside the sum of the cells' squared errors. */
#define CURVE_BEND 1.0
#define GLOBAL_SIZE 2e-3
#define FIELD_SIZE 2e-2
#define FIRST_DAMPING 1.0

/* The unknowns that only one channel of the output depends on. */
typedef struct {
    float matrix[4];
    float field[POWERS][SHAPES];
    float last_curve[RG_KNOTS];
} Channel;

typedef struct {
    float first_curve[3][RG_KNOTS];
    Channel channel[3];
} Unknowns;

/* The derivatives of one channel of one cell, and its error. */
typedef struct {
    float first_curve[3][RG_KNOTS];
    Channel channel;
    float error;
} Row;

enum {
    SHARED = 3 * RG_KNOTS,
    OWN = sizeof(Channel) / sizeof(float),
    COLUMNS = sizeof(Row) / sizeof(float),
    UNKNOWNS = sizeof(Unknowns) / sizeof(float),
};

/* Symmetric equations, with their right-hand side as the last row. */
typedef struct {
    double at[UNKNOWNS + 1][UNKNOWNS + 1];
} Equations;

struct RgFitter {
    float node_shapes[RG_NODES][SHAPES], cell_shapes[CELLS][SHAPES];
    double penalty[UNKNOWNS][UNKNOWNS];
    RgTrace traces[CELLS];
    float errors[CELLS][3];
    Row rows[CELLS];
    float products[COLUMNS][COLUMNS];
    Equations equations, factors;
};

static int cell_number(int index)
{
    return 2 * index + 2 * index / RG_THUMB % 2;
}

/* From 0 to 1 across the picture. */
static float cell_centre(int line)
{
    return ((float)line + 0.5f) / RG_THUMB;
}

/* Products of Chebyshev polynomials, which are all of one size. */
static void shapes_at(float *shapes, float x, float y)
{
    for (int i = 0; i <= DEGREE; i++)
        for (int j = 0; i + j <= DEGREE; j++)
            *shapes++ = cosf((float)i * acosf(x)) * cosf((float)j * acosf(y));
}

static void penalise_bends(RgFitter *self, int first)
{
    static const double bend[3] = {1, -2, 1};

    for (int knot = first; knot < first + RG_KNOTS - 2; knot++)
        for (int i = 0; i < 3 * 3; i++)
            self->penalty[knot + i / 3][knot + i % 3] += CURVE_BEND * bend[i / 3] * bend[i % 3];
}

RgFitter *rg_fitter_new(void)
{
    const int field = offsetof(Channel, field) / sizeof(float), curve = OWN - RG_KNOTS;
    RgFitter *self = g_new0(RgFitter, 1);

    for (int node = 0; node < RG_NODES; node++)
        shapes_at(self->node_shapes[node], rg_knot_position(node % RG_KNOTS),
                  rg_knot_position(node / RG_KNOTS));
    for (int i = 0; i < CELLS; i++)
        shapes_at(self->cell_shapes[i], 2 * cell_centre(cell_number(i) % RG_THUMB) - 1,
                  2 * cell_centre(cell_number(i) / RG_THUMB) - 1);
    for (int i = 0; i < UNKNOWNS; i++) {
        const int own = i < SHARED ? 0 : (i - SHARED) % OWN;
        self->penalty[i][i] = own >= field && own < curve ? FIELD_SIZE : GLOBAL_SIZE;
    }
    for (int c = 0; c < 3; c++) {
        penalise_bends(self, c * RG_KNOTS);
        penalise_bends(self, SHARED + c * OWN + curve);
    }
    return self;
}

void rg_fitter_free(RgFitter *fitter)
{
    g_free(fitter);
}

PER_TARGET static void expand(const RgFitter *self, const Unknowns *unknowns, RgGrade *grade)
{
    memset(grade, 0, sizeof *grade);
    memcpy(grade->first_curve, unknowns->first_curve, sizeof grade->first_curve);
    for (int c = 0; c < 3; c++) {
        const Channel *channel = &unknowns->channel[c];
        memcpy(grade->matrix[c], channel->matrix, sizeof channel->matrix);
        memcpy(grade->last_curve[c], channel->last_curve, sizeof channel->last_curve);
        for (int node = 0; node < RG_NODES; node++)
            for (int power = 0; power < POWERS; power++)
                for (int shape = 0; shape < SHAPES; shape++)
                    grade->field[node][c][power] +=
                        channel->field[power][shape] * self->node_shapes[node][shape];
    }
}

static inline double penalty_slope(const RgFitter *self, const Unknowns *unknowns, int index)
{
    double sum = 0;

    for (int i = 0; i < UNKNOWNS; i++)
        sum += self->penalty[index][i] * ((const float *)unknowns)[i];
    return sum;
}

/* Traces the cells through the unknowns' grade, and returns what is to be minimised. */
PER_TARGET static double evaluate(RgFitter *self, const Unknowns *unknowns, const float *before,
                                  const float *after, RgGrade *grade)
{
    double cost = 0;

    expand(self, unknowns, grade);
    for (int i = 0; i < CELLS; i++) {
        const ptrdiff_t cell = cell_number(i);
        rg_trace(&self->traces[i], grade, before + cell * RG_VECTOR,
                 cell_centre(cell_number(i) % RG_THUMB), cell_centre(cell_number(i) / RG_THUMB));
        for (int c = 0; c < 3; c++) {
            self->errors[i][c] =
                rg_clamp(after[cell * RG_VECTOR + c], 0, 1) - self->traces[i].out[c];
            cost += self->errors[i][c] * self->errors[i][c];
        }
    }
    for (int i = 0; i < UNKNOWNS; i++)
        cost += ((const float *)unknowns)[i] * penalty_slope(self, unknowns, i);
    return cost;
}

/* The roll-off counts as a clamp that passes the gradient if the target lies back inside it. */
static inline void differentiate(Row *row, const RgTrace *trace, const RgGrade *grade,
                                 const float *shapes, int c, float error)
{
    const bool rightly_clamped =
        (trace->shaped[c] < 0 && error <= 0) || (trace->shaped[c] > 1 && error >= 0);
    float g[3] = {0}, by_cubic[4], by_matrix[3][4] = {{0}};

    *row = (Row){.error = error};
    const float by_rolled = rg_last_curve_backward(trace, grade, c, 1, row->channel.last_curve);
    g[c] = rg_cubic_backward(trace, c, rightly_clamped ? 0 : by_rolled, by_cubic);
    for (int power = 0; power < POWERS; power++)
        for (int shape = 0; shape < SHAPES; shape++)
            row->channel.field[power][shape] = by_cubic[power] * shapes[shape];
    rg_matrix_backward(trace, grade, g, by_matrix, row->first_curve);
    memcpy(row->channel.matrix, by_matrix[c], sizeof by_matrix[c]);
}

static int unknown_of(int column, int c)
{
    return column < SHARED ? column : column < COLUMNS - 1 ? column + c * OWN : UNKNOWNS;
}

/* The normal equations about the unknowns that were last evaluated. */
PER_TARGET static void linearise(RgFitter *self, const Unknowns *unknowns, const RgGrade *grade)
{
    const float *rows = (const float *)self->rows;

    for (int i = 0; i < UNKNOWNS; i++) {
        memcpy(self->equations.at[i], self->penalty[i], sizeof self->penalty[i]);
        self->equations.at[UNKNOWNS][i] = -penalty_slope(self, unknowns, i);
    }
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < CELLS; i++)
            differentiate(&self->rows[i], &self->traces[i], grade, self->cell_shapes[i], c,
                          self->errors[i][c]);
        rg_kernels()->layers->multiply(self->products[0], false, (RgMatrix){rows, true},
                                       (RgMatrix){rows, false}, COLUMNS, COLUMNS, CELLS);
        for (int i = 0; i < COLUMNS; i++)
            for (int j = 0; j < COLUMNS - 1; j++)
                self->equations.at[unknown_of(i, c)][unknown_of(j, c)] += self->products[i][j];
    }
}

/* Adds the damped solution to the unknowns. Factoring the last row too substitutes forwards. */
PER_TARGET static void take_step(RgFitter *self, double damping, Unknowns *unknowns)
{
    double (*lower)[UNKNOWNS + 1] = self->factors.at, *step = lower[UNKNOWNS];

    for (int i = 0; i <= UNKNOWNS; i++) {
        for (int j = 0; j <= MIN(i, UNKNOWNS - 1); j++) {
            double rest = self->equations.at[i][j];
            for (int k = 0; k < j; k++)
                rest -= lower[i][k] * lower[j][k];
            lower[i][j] = i == j ? sqrt(rest + damping) : rest / lower[j][j];
        }
    }
    for (int i = UNKNOWNS; i--;) {
        step[i] /= lower[i][i];
        for (int k = 0; k < i; k++)
            step[k] -= lower[i][k] * step[i];
        ((float *)unknowns)[i] += (float)step[i];
    }
}

void rg_fit_grade(RgFitter *fitter, const float *before, const float *after, RgGrade *grade)
{
    Unknowns best = {0};
    double least = evaluate(fitter, &best, before, after, grade), damping = FIRST_DAMPING;
    bool moved = true;

    for (int step = 0; step < STEPS; step++) {
        Unknowns trial = best;

        if (moved)
            linearise(fitter, &best, grade);
        take_step(fitter, damping, &trial);
        const double cost = evaluate(fitter, &trial, before, after, grade);
        moved = cost < least; /* and so not if either is NaN */
        damping *= moved ? 0.3 : 10;
        if (moved) {
            best = trial;
            least = cost;
        }
    }
    expand(fitter, &best, grade);
}
