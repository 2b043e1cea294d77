/* The picture networks' kernels on the CPU. Each does the tasks from `first` up to `end`. */
#pragma once

#include "forward.h"
#include "frame.h"

/* Of a convolution, what follows the matrix product. */
void rg_picture_forward(const RgOp *op, const RgMemory *memory, int first, int end);

void rg_picture_unpack(const RgPictureJob *job, const RgMemory *memory, int first, int end);
void rg_picture_pack(const RgPictureJob *job, const RgMemory *memory, int first, int end);
