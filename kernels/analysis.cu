/* The thumbnails, and the steps of steps.h. `status` lies in host memory. */
#include "launch.h"

#define TEAM_SIZE RG_ANALYSIS_THREADS
#include "pixel/colour.h"
#include "steps.h"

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
        sum[c] = rg_cell_mean(&layout, warp_sum(sum[c]));
    if (!lane) {
        const RgConversion conversion = rg_conversion(&frame.coding);
        rg_decode(layout.model, &conversion, sum, out->rgb[cell]);
    }
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    thumbnail(RgThumbnails *thumbnails, const __grid_constant__ RgFrame frame,
              const __grid_constant__ RgLayout layout)
{
    make_thumbnail(&thumbnails->whole, frame, layout);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    between_bars(RgThumbnails *thumbnails, const __grid_constant__ RgFrame frame,
                 const __grid_constant__ RgLayout layout)
{
    const RgBars bars = rg_bars_find(&thumbnails->whole);

    if (team_leads() && !blockIdx.x)
        thumbnails->bars = bars;
    if (rg_has_bars(bars))
        make_thumbnail(&thumbnails->between_bars, rg_between_bars(&layout, &frame, bars), layout);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    observe(RgAnalysis *analysis, const __grid_constant__ RgFrameParams params, RgStatus *status)
{
    analysis_observe(analysis, &params);
    if (team_leads())
        *status = analysis->status;
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    features(const RgAnalysis *analysis, const __grid_constant__ RgHeads heads,
             const __grid_constant__ RgMemory network)
{
    const int count = RG_THUMB_CELLS / (int)gridDim.x;
    view_features(network.values + heads.input, &analysis->thumbnails, analysis->params.orientation,
                  (int)blockIdx.x * count, count);
}

extern "C" __global__ void __launch_bounds__(TEAM_SIZE)
    update(RgAnalysis *analysis, const __grid_constant__ RgHeads heads,
           const __grid_constant__ RgMemory network, RgStatus *status)
{
    analysis_update(analysis, &heads, &network);
    if (team_leads())
        *status = analysis->status;
}
