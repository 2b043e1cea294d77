/* Draws from a seeded GRand. */
#pragma once

#include <glib.h>
#include <math.h>

static inline float uniform(GRand *rng, float low, float high)
{
    return low + (high - low) * (float)(g_rand_int(rng) >> 8) * 0x1p-24f;
}

static inline float log_uniform(GRand *rng, float low, float high)
{
    return expf(uniform(rng, logf(low), logf(high)));
}

static inline bool with_probability(GRand *rng, float probability)
{
    return uniform(rng, 0, 1) < probability;
}

/* Bell-shaped, with this standard deviation and no far outliers: the sum of a draw's four bytes. */
static inline float bell(GRand *rng, float deviation)
{
    const guint32 bits = g_rand_int(rng);
    const guint32 sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
    return ((float)sum - 510) * (deviation / 147.8f);
}
