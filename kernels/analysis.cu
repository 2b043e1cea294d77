/* The thumbnails, and the steps of steady.h. `status` lies in host memory. */
#include "launch.h"

#define TEAM_SIZE RG_ANALYSIS_THREADS
#include "steady.h"

static_assert(RG_CELL_ROWS * RG_CELL_COLUMNS == WARP_SIZE, "a lane takes one sample of a cell");

RG_INLINE void make_thumbnail(RgThumbnail *out, const RgFrame &frame, const RgLayout &layout)
{
    const int cell = (int)(blockIdx.x * blockDim.x + threadIdx.x) / WARP_SIZE,
              lane = TEAM_RANK % WARP_SIZE;
    const int row = cell / RG_THUMB * RG_CELL_ROWS + lane / RG_CELL_COLUMNS;
    const int x = rg_lattice(cell % RG_THUMB * RG_CELL_COLUMNS + lane % RG_CELL_COLUMNS,
                             RG_THUMB * RG_CELL_COLUMNS, frame.width);
    float sum[3];

    UNROLLED_FOR (c, 3) {
        const int own = rg_min_int(c, rg_components(&layout) - 1);
        const uint8_t *sample = rg_lattice_row(&layout, &frame, layout.component[own].plane, row) +
                                rg_sample_offset(&layout, own, x);
        sum[c] = vf_from(vu_load(sample, rg_sample_bytes(&layout)));
    }
    UNROLLED_FOR (c, 3)
        sum[c] = warp_sum(sum[c]);
    if (!lane) {
        float rgb[3];
        rg_cell_colour(&layout, &frame.coding, sum, rgb);
        memcpy(out->rgb[cell], rgb, sizeof rgb);
    }
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    thumbnail(RgGlance *glance, const __grid_constant__ RgFrame frame,
              const __grid_constant__ RgLayout layout)
{
    make_thumbnail(&glance->whole, frame, layout);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    between_bars(RgGlance *glance, const __grid_constant__ RgFrame frame,
                 const __grid_constant__ RgLayout layout)
{
    const RgBars bars = rg_bars_find(&glance->whole);

    if (team_leads() && !blockIdx.x)
        glance->bars = bars;
    if (rg_has_bars(bars))
        make_thumbnail(&glance->between_bars, rg_between_bars(&layout, &frame, bars), layout);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    watch(RgAnalysis *analysis, const __grid_constant__ RgCues cues, RgStatus *status)
{
    steady_watch(analysis, &cues);
    if (team_leads())
        *status = analysis->status;
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    prepare(const RgAnalysis *analysis, const __grid_constant__ RgHeads heads,
            const __grid_constant__ RgMemory network)
{
    const int count = RG_THUMB_CELLS / (int)gridDim.x;
    steady_prepare(analysis, &heads, &network, (int)blockIdx.x * count, count);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    absorb(RgAnalysis *analysis, const __grid_constant__ RgHeads heads,
           const __grid_constant__ RgMemory network, RgStatus *status)
{
    steady_absorb(analysis, &heads, &network);
    if (team_leads())
        *status = analysis->status;
}
