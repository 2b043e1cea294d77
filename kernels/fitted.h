/* From the grade that was fitted to a picture network's thumbnail to one that is safe to show. */
#pragma once

#include "predict.h"

/* Returns the grade's gain. */
RG_INLINE float predict_fitted(RgGrade *grade, const RgAnalysis *analysis, const float *fitted)
{
    const float limit = analysis->cues.max_gain;

    TEAM_FOR (i, RG_GRADE_VALUES)
        rg_grade_values(grade)[i] = fitted[i];
    team_sync();
    /* A network may mean to lift black, but it has not seen the bars. */
    if (rg_has_bars(analysis->glance.bars))
        grade_pin_black(grade);
    const float gain = grade_gain(grade, analysis);
    if (gain <= limit)
        return gain;
    grade_scale(grade, (limit - 1) / (gain - 1));
    return grade_gain(grade, analysis);
}
