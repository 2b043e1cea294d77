#include "render.h"

#include "kernels/launch.h"

enum {
    PITCH_ALIGNMENT = 128,
    LEAST_BAND_PIXELS = 1 << 19, /* a smaller band costs more in calls than it gains */
};

gboolean rg_cuda_render(const RgShared *shared, RgRenderJob *job, int first, int end,
                        CUstream stream, GError **error)
{
    const int blocks = end - first;
    /* Blocks that are small enough all run at once, and none is left over for a second wave. */
    const int each = (blocks + shared->multiprocessors - 1) / shared->multiprocessors;
    const int threads =
        CLAMP(RG_THREADS_PER_MULTIPROCESSOR / each / 32 * 32, 64, RG_RENDER_THREADS);

    return RG_LAUNCH(shared->render[job->in.layout], blocks, threads, stream, job, &first);
}

void rg_staging_clear(RgStaging *staging)
{
    for (int band = 0; band < RG_BANDS; band++)
        g_clear_pointer(&staging->streams[band], cuStreamDestroy);
    cuMemFree(rg_address(staging->pixels));
}

gboolean rg_staging_place(RgStaging *staging, const RgFrame *frame, RgPlanes *planes,
                          GError **error)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    gsize offset[4] = {0};

    for (int plane = 0; plane < 3; plane++) {
        const ptrdiff_t bytes = rg_row_bytes(layout, plane, frame->width);
        planes->stride[plane] = (bytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
        offset[plane + 1] = offset[plane] + (gsize)planes->stride[plane] *
                                                (gsize)rg_plane_rows(layout, plane, frame->height);
    }
    if (offset[3] > staging->size) {
        cuMemFree(rg_address(staging->pixels));
        staging->size = 0;
        if (!rg_device_alloc(&staging->pixels, offset[3], error))
            return FALSE;
        staging->size = offset[3];
    }
    for (int plane = 0; plane < 3; plane++)
        planes->data[plane] = staging->pixels + offset[plane];
    return TRUE;
}

typedef struct {
    const RgFrame *frame;
    int first, end; /* rows of sites */
    CUstream stream;
} Band;

/* With unified addresses the driver tells host from device by itself. */
static gboolean copy_band(const Band *band, const RgPlanes *to, const RgPlanes *from,
                          GError **error)
{
    const RgLayout *layout = &rg_layouts[band->frame->layout];

    for (int plane = 0; plane < 3 && layout->site_bytes[plane]; plane++) {
        const int top = band->first * rg_site_rows(layout, plane);
        const int bottom = MIN(band->end * rg_site_rows(layout, plane),
                               rg_plane_rows(layout, plane, band->frame->height));
        /* The driver takes no negative pitch, so rows that are stored upside down go one by one. */
        const int run = to->stride[plane] < 0 || from->stride[plane] < 0 ? 1 : bottom - top;

        for (int row = top; row < bottom; row += run) {
            const CUDA_MEMCPY2D copy = {
                .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                .srcDevice = rg_address(from->data[plane] + row * from->stride[plane]),
                .srcPitch = (size_t)ABS(from->stride[plane]),
                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                .dstDevice = rg_address(to->data[plane] + row * to->stride[plane]),
                .dstPitch = (size_t)ABS(to->stride[plane]),
                .WidthInBytes = (size_t)rg_row_bytes(layout, plane, band->frame->width),
                .Height = (size_t)run,
            };
            if (!CU(cuMemcpy2DAsync, &copy, band->stream))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean rg_copy_frame(const RgFrame *frame, const RgPlanes *to, const RgPlanes *from,
                       CUstream stream, GError **error)
{
    return copy_band(&(Band){frame, 0, rg_site_row_count(frame), stream}, to, from, error);
}

gboolean rg_cuda_render_host(const RgShared *shared, RgStaging *staging, const RgRenderJob *job,
                             GError **error)
{
    const int rows = rg_site_row_count(&job->in);
    const int bands = CLAMP(job->in.width * job->in.height / LEAST_BAND_PIXELS, 1, RG_BANDS);
    RgRenderJob staged = *job;

    if (!rg_staging_place(staging, &job->in, &staged.out, error))
        return FALSE;
    for (int band = 0; band < RG_BANDS; band++)
        if (!staging->streams[band] &&
            !CU(cuStreamCreate, &staging->streams[band], CU_STREAM_NON_BLOCKING))
            return FALSE;
    staged.in.planes = staged.out;

    gboolean fine = TRUE;
    for (int i = 0; fine && i < bands; i++) {
        const Band band = {&job->in, rows * i / bands, rows * (i + 1) / bands, staging->streams[i]};
        fine = copy_band(&band, &staged.out, &job->in.planes, error) &&
               rg_cuda_render(shared, &staged, band.first, band.end, band.stream, error) &&
               copy_band(&band, &job->out, &staged.out, error);
    }
    /* Even after a failure, no copy may still be writing to the caller's frame. */
    for (int i = 0; i < bands; i++) {
        const CUresult result = cuStreamSynchronize(staging->streams[i]);
        fine = fine && rg_cuda_check(result, "cuStreamSynchronize", error);
    }
    return fine;
}
