#include "muon.h"

#include "kernels/cpu.h"

#include <glib.h>
#include <string.h>

enum { ITERATIONS = 5 };

/* Newton and Schulz's iteration, with a quintic that rises fast from 0 and ends between 0.7 and
 * 1.2. The Gram matrix is taken along the shorter side. */
void orthogonalise(float *matrix, int rows, int columns)
{
    static const float quintic[3] = {3.4445f, -4.775f, 2.0315f};
    const RgLayerKernels *kernels = rg_kernels()->layers;
    const bool wide = rows <= columns;
    const int side = MIN(rows, columns), count = rows * columns;
    g_autofree float *gram = g_new(float, 2 * side * side + count);
    float *factor = gram + side * side, *next = factor + side * side, squared_length = 1e-30f;
    const RgMatrix plain = {matrix, false}, left = {matrix, !wide}, right = {matrix, wide};
    const RgMatrix square = {gram, false}, polynomial = {factor, false};

    for (int i = 0; i < count; i++)
        squared_length += matrix[i] * matrix[i];
    const float shrink = 1 / sqrtf(squared_length);
    for (int i = 0; i < count; i++)
        matrix[i] *= shrink;

    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        kernels->multiply(gram, false, left, right, side, side, MAX(rows, columns));
        kernels->multiply(factor, false, square, square, side, side, side);
        for (int i = 0; i < side * side; i++)
            factor[i] = quintic[1] * gram[i] + quintic[2] * factor[i];
        for (int i = 0; i < side; i++)
            factor[i * side + i] += quintic[0];
        kernels->multiply(next, false, wide ? polynomial : plain, wide ? plain : polynomial, rows,
                          columns, side);
        memcpy(matrix, next, (size_t)count * sizeof(float));
    }
}
