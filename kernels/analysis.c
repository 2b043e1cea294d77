#include "steady.h"

void rg_analysis_watch(RgAnalysis *analysis, const RgCues *cues)
{
    steady_watch(analysis, cues);
}

void rg_analysis_prepare(const RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    steady_prepare(analysis, heads, network, 0, RG_THUMB_CELLS);
}

void rg_analysis_absorb(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    steady_absorb(analysis, heads, network);
}
