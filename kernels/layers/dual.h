/* Dual numbers, with which one formula serves both passes: a vector's first lane is a value, and
 * the others are its derivatives by up to seven variables. Sums and scalings are the vector's own.
 */
#pragma once

#include "vector.h"

typedef RgVector Dual;

RG_INLINE Dual dual_constant(float value)
{
    const Dual dual = {value};
    return dual;
}

/* f(a), given that value and f's slope there. */
RG_INLINE Dual dual_chain(Dual a, float value, float slope)
{
    Dual dual = a * slope;
    dual[0] = value;
    return dual;
}

RG_INLINE Dual dual_plus(Dual a, float constant)
{
    return a + dual_constant(constant);
}

RG_INLINE Dual dual_times(Dual a, Dual b)
{
    Dual dual = a * b[0] + b * a[0];
    dual[0] = a[0] * b[0];
    return dual;
}

RG_INLINE Dual dual_square(Dual a)
{
    return dual_times(a, a);
}

RG_INLINE Dual dual_inverse(Dual a)
{
    return dual_chain(a, 1 / a[0], -1 / (a[0] * a[0]));
}

RG_INLINE Dual dual_root(Dual a)
{
    return dual_chain(a, sqrtf(a[0]), 0.5f / sqrtf(a[0]));
}

RG_INLINE Dual dual_clamp(Dual a, float low, float high)
{
    return dual_chain(a, rg_clamp(a[0], low, high), (float)(a[0] >= low && a[0] <= high));
}
