/* From the caller's description of a frame to the kernels'. */
#pragma once

#include "kernels/pixel/layout.h"
#include "regrade.h"

/* Where a frame's pixels are. */
typedef struct {
    bool on_device;
    void *cuda_stream;
} RgWhere;

RgWhere rg_frame_where(const RegradeFrame *frame);

/* Describes `frame` with the planes of `pixels`, if both are sound. */
gboolean rg_frame_from(RgFrame *to, const RegradeFrame *frame, const RegradeFrame *pixels,
                       GError **error);

/* Narrows a frame to its top (0) or bottom (1) field. */
RgFrame rg_frame_field(const RgFrame *frame, int field);

/* As the bits of view.h. */
unsigned rg_frame_orientation(const RegradeFrame *frame);
