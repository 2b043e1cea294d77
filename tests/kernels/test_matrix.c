/* Every instruction set's matrix product against sums in double precision. */
#include "kernels/cpu.h"

#include <glib.h>

/* Exactly as large as asked, so that a sanitizer sees any access beyond it. */
static float *random_values(int count)
{
    float *values = g_new(float, count);

    for (int i = 0; i < count; i++)
        values[i] = (float)g_test_rand_double_range(-1, 1);
    return values;
}

static double element(RgMatrix matrix, int row, int column, int rows, int columns)
{
    return matrix.values[matrix.transposed ? column * rows + row : row * columns + column];
}

static void check_product(const RgLayerKernels *kernels, int rows, int columns, int depth,
                          unsigned variant)
{
    g_autofree float *left = random_values(rows * depth), *right = random_values(depth * columns);
    g_autofree float *before = random_values(rows * columns);
    g_autofree float *product = g_memdup2(before, sizeof(float) * (gsize)rows * (gsize)columns);
    const RgMatrix a = {left, variant & 1}, b = {right, variant & 2};
    const bool add = variant & 4;

    kernels->multiply(product, add, a, b, rows, columns, depth);
    for (int i = 0; i < rows * columns; i++) {
        double sum = add ? before[i] : 0;
        for (int k = 0; k < depth; k++)
            sum += element(a, i / columns, k, rows, depth) *
                   element(b, k, i % columns, depth, columns);
        g_assert_cmpfloat_with_epsilon(product[i], sum, 1e-4);
    }
}

/* The sizes lie on and beside the edges of tiles, vectors and panels. */
static void test_product(const void *kernels)
{
    static const int sizes[][3] = {{1, 1, 1},    {1, 7, 256},  {5, 3, 4},    {6, 8, 9},
                                   {7, 16, 512}, {12, 32, 31}, {9, 33, 257}, {37, 50, 288}};

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
        for (unsigned variant = 0; variant < 8; variant++)
            check_product(kernels, sizes[i][0], sizes[i][1], sizes[i][2], variant);
}

int main(int argc, char **argv)
{
    const RgKernels *targets[RG_MAX_KERNELS];

    g_test_init(&argc, &argv, NULL);
    rg_kernels_list(targets);
    for (int i = 0; targets[i]; i++) {
        g_autofree char *path = g_strconcat("/matrix/product/", targets[i]->name, NULL);
        g_test_add_data_func(path, targets[i]->layers, test_product);
    }
    return g_test_run();
}
