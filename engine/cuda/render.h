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

/* Does a job whose frames are in host memory, in bands, so that one goes up while another is
 * rendered and a third comes down. */
gboolean rg_cuda_render_host(const RgShared *shared, RgStaging *staging, const RgRenderJob *job,
                             GError **error);
