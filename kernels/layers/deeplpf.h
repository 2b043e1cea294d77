/* DeepLPF's filters as the authors' code computes them, which is not as their paper has them.
 * x runs down the rows and y along the columns, both from 0 to 1. */
#pragma once

#include "dual.h"

constexpr int DEEPLPF_FILTER_VALUES = 8;
constexpr int DEEPLPF_MAX_INSTANCES = 5;
constexpr int DEEPLPF_CUBIC_TERMS = 20;

#define DEEPLPF_EPSILON 1e-10f

RG_INLINE float squash(float value)
{
    return rg_sigmoid(2 * value);
}

RG_INLINE Dual dual_squash(Dual a)
{
    const float value = squash(a[0]);
    return dual_chain(a, value, 2 * value * (1 - value));
}

typedef struct {
    int sample;
    float x, y;
} FilterSpot;

RG_INLINE FilterSpot filter_spot(const RgOp *op, int pixel)
{
    const RgSpot spot = rg_spot(&op->out, pixel);
    const FilterSpot result = {spot.sample, (float)spot.y / (float)op->out.height,
                               (float)spot.x / (float)op->out.width};
    return result;
}

/* A head's output holds five kinds of parameter, each for all instances, and then each instance's
 * three scales. This is where the parameter of a dual's lane lies. */
constexpr int LANE_SCALE = 6;
constexpr int LANE_BORROWED = 7;

RG_INLINE int filter_parameter(const RgOp *op, int lane, int instance, int c)
{
    if (lane == LANE_BORROWED) /* the last ellipse's second axis */
        return 4 * op->size - 1;
    return lane == LANE_SCALE ? 5 * op->size + 3 * instance + c : (lane - 1) * op->size + instance;
}

/* A graduated filter takes its inversion and slope unsquashed. */
RG_INLINE RgValue *filter_parameter_at(const RgOp *op, const RgMemory *memory, int sample, int lane,
                                       int instance, int c)
{
    const bool raw = op->kind == RG_OP_GRADUATED && lane <= 2;
    return rg_pixel(memory, &op->in[raw ? 0 : 1], sample) + filter_parameter(op, lane, instance, c);
}

RG_INLINE Dual filter_variable(const RgOp *op, const RgMemory *memory, int sample, int lane,
                               int instance, int c)
{
    Dual dual = dual_constant((float)*filter_parameter_at(op, memory, sample, lane, instance, c));
    dual[lane] = 1;
    return dual;
}

#define VARIABLE(lane, c) filter_variable(op, memory, at.sample, lane, instance, c)

RG_INLINE void graduated_filter(const RgOp *op, const RgMemory *memory, FilterSpot at, int instance,
                                Dual scale[3])
{
    const Dual inversion = VARIABLE(1, 0), slope = VARIABLE(2, 0);
    const float least = rg_min(VARIABLE(3, 0)[0] + DEEPLPF_EPSILON, 1);
    const Dual first = dual_clamp(VARIABLE(4, 0), least, 1);
    const Dual second = dual_clamp(VARIABLE(5, 0), 0, first[0]);
    const Dual cosine = dual_inverse(dual_root(dual_plus(dual_square(slope), 1)));
    const Dual band = dual_squash(dual_times(first, cosine));
    const Dual near = dual_inverse(band),
               far = dual_inverse(dual_squash(dual_times(second, cosine)));
    const Dual ramp = dual_squash(dual_constant(at.y) - (slope * at.x + first + band));
    /* The paper's straight-through estimator: a step, with the slope of a clipped line. */
    const Dual inverted = dual_chain(inversion, (float)(inversion[0] > 0),
                                     (float)(!op->as_released && fabsf(inversion[0]) <= 1));

    UNROLLED_FOR (c, 3) {
        const Dual factor = VARIABLE(LANE_SCALE, c) * 2.0f;
        const Dual rise = dual_times(ramp, dual_plus(factor, -1)) * 0.5f;
        const bool brightens = factor[0] >= 1;
        const Dual upright = dual_plus(dual_times(rise, brightens ? far - near : far + near), 1);
        const Dual upside_down = factor - dual_times(rise, far + near);
        scale[c] = dual_clamp(upright + dual_times(inverted, upside_down - upright),
                              (float)brightens, (float)brightens + 1);
    }
}

RG_INLINE void elliptical_filter(const RgOp *op, const RgMemory *memory, FilterSpot at,
                                 int instance, Dual scale[3])
{
    const Dual dx = dual_constant(at.x) - VARIABLE(1, 0), dy = dual_constant(at.y) - VARIABLE(2, 0);
    const Dual a = dual_plus(VARIABLE(3, 0), DEEPLPF_EPSILON);
    const Dual b = dual_plus(VARIABLE(4, 0), DEEPLPF_EPSILON);
    const Dual squared = dual_square(dx) + dual_square(dy);
    const Dual bearing =
        dual_clamp(dual_times(dy, dual_inverse(dual_root(dual_plus(squared, DEEPLPF_EPSILON)))),
                   -1 + 1e-7f, 1 - 1e-7f);
    const Dual angle =
        dual_chain(bearing, acosf(bearing[0]), -1 / sqrtf(1 - bearing[0] * bearing[0])) -
        VARIABLE(5, 0) * RG_PI;
    const float sine = sinf(angle[0]), cosine = cosf(angle[0]);
    const Dual spread = dual_square(dual_times(a, dual_chain(angle, sine, cosine))) +
                        dual_square(dual_times(b, dual_chain(angle, cosine, -sine)));
    /* The distance from the centre, as a share of the radius in that direction. */
    const Dual outwards = dual_times(dual_times(dual_root(dual_plus(squared, 1e-7f)),
                                                dual_root(dual_plus(spread, DEEPLPF_EPSILON))),
                                     dual_inverse(dual_times(a, b)));

    UNROLLED_FOR (c, 3) {
        const bool borrows = op->as_released && instance == 1 && c == 2;
        const float axis = borrows ? VARIABLE(LANE_BORROWED, 0)[0] + DEEPLPF_EPSILON : b[0];
        const float along = (dx[0] * cosine + dy[0] * sine) / a[0];
        const float across = (dx[0] * sine - dy[0] * cosine) / axis;
        const Dual centre = VARIABLE(LANE_SCALE, c) * 2.0f;
        scale[c] = along * along + across * across < 1
                       ? dual_clamp(centre + dual_times(dual_constant(1) - centre, outwards), 0, 2)
                       : dual_constant(1);
    }
}

#undef VARIABLE

RG_INLINE void local_filter(const RgOp *op, const RgMemory *memory, FilterSpot at, int instance,
                            Dual scale[3])
{
    if (op->kind == RG_OP_GRADUATED)
        graduated_filter(op, memory, at, instance, scale);
    else
        elliptical_filter(op, memory, at, instance, scale);
}

RG_INLINE void local_filters_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const FilterSpot at = filter_spot(op, pixel);
    RgVector product = {1, 1, 1};

    for (int instance = 0; instance < op->size; instance++) {
        Dual scale[3];
        local_filter(op, memory, at, instance, scale);
        UNROLLED_FOR (c, 3)
            product[c] *= scale[c][0];
    }
    UNROLLED_FOR (c, 3)
        product[c] = rg_min(product[c], 2);
    vector_put(memory, &op->out, pixel, 0, product);
}

/* The cubic's terms come in the order of falling powers of x, then y, then v. Cubic-10 has those
 * of them that hold v. Returns the polynomial, with its derivative by v in the next lane, and adds
 * `grad` times each term to `term_grads` unless that is NULL. */
RG_INLINE Dual cubic_polynomial(const RgOp *op, const RgValue *coefficients, FilterSpot at, float v,
                                float *term_grads, float grad)
{
    const float xs[4] = {1, at.x, at.x * at.x, at.x * at.x * at.x};
    const float ys[4] = {1, at.y, at.y * at.y, at.y * at.y * at.y};
    const float powers[4] = {1, v, v * v, v * v * v}, slopes[4] = {0, 1, 2 * v, 3 * v * v};
    float sum = 0, slope = 0;
    int term = 0;

    UNROLLED_FOR (i, 4 * 4) {
        UNROLLED_FOR (k, 4) {
            const int of_x = 3 - i / 4, of_y = 3 - i % 4, of_v = 3 - k;
            if (of_x + of_y + of_v > 3 || (!of_v && op->size < DEEPLPF_CUBIC_TERMS))
                continue;
            const float factor = xs[of_x] * ys[of_y] * (float)coefficients[term];
            sum += factor * powers[of_v];
            slope += factor * slopes[of_v];
            if (term_grads)
                rg_accumulate(&term_grads[term], grad * xs[of_x] * ys[of_y] * powers[of_v]);
            term++;
        }
    }
    const Dual polynomial = {sum, slope};
    return polynomial;
}

RG_INLINE void cubic_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    const FilterSpot at = filter_spot(op, pixel);
    const RgVector in = vector_get(memory, &op->in[0], pixel, 0);
    RgVector out = vector_zero();

    UNROLLED_FOR (c, 3) {
        const RgValue *coefficients =
            rg_pixel(memory, &op->in[1], at.sample) + (ptrdiff_t)c * op->size;
        const float added =
            op->size ? cubic_polynomial(op, coefficients, at, in[c], NULL, 0)[0] : 0;
        out[c] = rg_clamp(in[c] + added, 0, 1);
    }
    vector_put(memory, &op->out, pixel, 0, out);
}

/* The fused value, with its derivatives by the three inputs. Without a map the scale is 1. */
RG_INLINE Dual fused(const RgOp *op, const RgMemory *memory, int pixel, int c)
{
    const Dual image = {(float)rg_pixel(memory, &op->in[0], pixel)[c], 1};
    const Dual map = {op->in[1].channels ? (float)rg_pixel(memory, &op->in[1], pixel)[c] : 1, 0, 1};
    const Dual skip = {(float)rg_pixel(memory, &op->in[2], pixel)[c], 0, 0, 1};

    return dual_clamp(dual_clamp(dual_times(image, dual_clamp(map, 0, 2)), 0, 1) + skip, 0, 1);
}

RG_INLINE void fuse_forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    RgVector out = vector_zero();

    UNROLLED_FOR (c, 3)
        out[c] = fused(op, memory, pixel, c)[0];
    vector_put(memory, &op->out, pixel, 0, out);
}
