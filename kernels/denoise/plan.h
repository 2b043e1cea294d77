#pragma once

#include "job.h"

/* Lays out the planes for frames like this one in `block`, which may be in a device's memory. With
 * no block, returns the bytes that one must have. */
size_t rg_denoise_plan(RgDenoise *denoise, const RgFrame *frame, void *block);
