#pragma once

#include <glib.h>

/* Zeroed and aligned to a cache line; free it with g_aligned_free(). */
static inline float *rg_floats_new(gsize count)
{
    return g_aligned_alloc0(MAX(count, 1), sizeof(float), 64);
}
