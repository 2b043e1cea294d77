#pragma once

#include "op.h"

/* Runs backward.h on the whole batch. */
void rg_backward_cpu(const RgOp *op, const RgMemory *memory, const RgMemory *grads);

/* The reverse of gather_patches: adds each row of the matrix to the input pixels that it came from.
 */
void rg_scatter_patches(const RgOp *op, const RgMemory *grads, const float *patches);
