#include "grade.h"

#include "kernels/heads/predict.h"

static_assert(sizeof(RegradeGrade) == sizeof(RgGrade) &&
              offsetof(RegradeGrade, field) == offsetof(RgGrade, field) &&
              offsetof(RegradeGrade, matrix) == offsetof(RgGrade, matrix));

RgPlacedGrade *rg_grade_place(const RegradeGrade *grade, GError **error)
{
    RgPlacedGrade placed = {.zoom = {1, 1}};

    memcpy(&placed.grade, grade, sizeof *grade);
    if (all_sane(rg_grade_values(&placed.grade), RG_GRADE_VALUES))
        return g_memdup2(&placed, sizeof placed);
    g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                "The grade holds a number that is not within 10,000 of zero");
    return NULL;
}

RegradeFilters rg_filters_from(const RgNamedFilters *named)
{
    const LpfOutput *output = &named->output;
    RegradeFilters filters = {.amount = named->amount};

    for (int row = 0; row < LPF_CELLS; row++)
        for (int column = 0; column < LPF_CELLS; column++)
            memcpy(filters.dense[row][column], &named->dense.cell[lpf_cell_index(row, column)],
                   sizeof(LpfCell));
    for (int c = 0; c < 3; c++)
        for (int term = 0; term < LPF_CUBIC_TERMS; term++)
            filters.cubic[c][term] = LPF_CUBIC_SCALE * output->cubic[c][term];
    for (int i = 0; i < LPF_USUAL_FILTERS; i++) {
        const LpfShape shape = lpf_shape(output, i);
        (lpf_is_elliptical(i) ? filters.elliptical : filters.graduated)[lpf_instance(i)] =
            (RegradeFilter){{shape.scale[0], shape.scale[1], shape.scale[2]},
                            {shape.centre[0], shape.centre[1]},
                            atan2f(shape.sine, shape.cosine),
                            {shape.width[0], shape.width[1]}};
    }
    return filters;
}

void regrade_grade_set_filters(RegradeGrade *grade, const RegradeFilters *filters)
{
    LpfShape shapes[LPF_USUAL_FILTERS];
    LpfOutput output = {0};
    LpfDense dense = {0};
    RgGrade own;

    for (int row = 0; row < LPF_CELLS; row++)
        for (int column = 0; column < LPF_CELLS; column++)
            memcpy(&dense.cell[lpf_cell_index(row, column)], filters->dense[row][column],
                   sizeof(LpfCell));
    for (int c = 0; c < 3; c++)
        for (int term = 0; term < LPF_CUBIC_TERMS; term++)
            output.cubic[c][term] = filters->cubic[c][term] / LPF_CUBIC_SCALE;
    for (int i = 0; i < LPF_USUAL_FILTERS; i++) {
        const RegradeFilter *filter =
            (lpf_is_elliptical(i) ? filters->elliptical : filters->graduated) + lpf_instance(i);
        shapes[i] = (LpfShape){{filter->scale[0], filter->scale[1], filter->scale[2]},
                               cosf(filter->angle),
                               sinf(filter->angle),
                               {filter->centre[0], filter->centre[1]},
                               {rg_max(filter->width[0], 1e-3f), rg_max(filter->width[1], 1e-3f)}};
    }
    memcpy(&own, grade, sizeof own);
    lpf_field(&own, &output, &dense, shapes, LPF_USUAL_FILTERS, filters->amount);
    grade_pin_black(&own);
    memcpy(grade, &own, sizeof own);
}
