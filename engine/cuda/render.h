/* The render on the GPU. All of this needs the context to be current. */
#pragma once

#include "shared.h"

/* Queues a job whose frames are on the device, from row of sites `first` up to `end`. */
gboolean rg_cuda_render(const RgShared *shared, RgRenderJob *job, int first, int end,
                        CUstream stream, GError **error);

enum { RG_BANDS = 4 };

/* What frames in host memory pass through. All zeros to start with; it grows to fit. */
typedef struct {
    uint8_t *pixels;
    gsize size;
    CUstream streams[RG_BANDS];
} RgStaging;

void rg_staging_clear(RgStaging *staging);

/* Lays a frame like this one out in the staging memory. */
gboolean rg_staging_place(RgStaging *staging, const RgFrame *frame, RgPlanes *planes,
                          GError **error);

/* Queues a copy of such a frame's pixels, in either direction. */
gboolean rg_copy_frame(const RgFrame *frame, const RgPlanes *to, const RgPlanes *from,
                       CUstream stream, GError **error);

/* Does a job whose frames are in host memory, in bands, so that one goes up while another is
 * rendered and a third comes down. */
gboolean rg_cuda_render_host(const RgShared *shared, RgStaging *staging, const RgRenderJob *job,
                             GError **error);
