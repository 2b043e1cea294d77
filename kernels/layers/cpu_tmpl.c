/* Built once per instruction set, with RG_TARGET as its name. */
#include "matrix.h"

const RgLayerKernels RG_LAYER_KERNELS(RG_TARGET) = {multiply};
