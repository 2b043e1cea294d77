#include "steps.h"

void rg_analysis_observe(RgAnalysis *analysis, const RgFrameParams *params)
{
    analysis_observe(analysis, params);
}

void rg_analysis_features(float *input, const RgThumbnails *thumbnails, unsigned orientation)
{
    view_features(input, thumbnails, orientation, 0, RG_THUMB_CELLS);
}

void rg_analysis_update(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    analysis_update(analysis, heads, network);
}
