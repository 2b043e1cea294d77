#include "steady.h"

void rg_analysis_watch(RgAnalysis *analysis, const RgCues *cues, const RgHeads *heads,
                       const RgMemory *network)
{
    steady_watch(analysis, cues, heads, network);
}

void rg_analysis_absorb(RgAnalysis *analysis, const RgHeads *heads, const RgMemory *network)
{
    steady_absorb(analysis, heads, network);
}
