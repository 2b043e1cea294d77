#include "grades.h"

#include <math.h>

enum {
    CUBE_SIDE = 65, /* four steps to each segment of a curve */
    FIELD_SIDE = G_N_ELEMENTS(((RegradeGrade *)NULL)->field),
    NODES = FIELD_SIDE * FIELD_SIDE,
    NODE_VALUES = sizeof((RegradeGrade *)NULL)->field[0][0] / sizeof(float),
};

#define SAME_FIELD 1e-3F /* a quarter of a level */

gboolean grade_apply(const RegradeGrade *grade, double strength, RegradeView view, AVFrame *picture,
                     GError **error)
{
    const RegradeFrame frame = {REGRADE_FORMAT_RGBA64_LE,
                                picture->width,
                                picture->height,
                                {picture->data[0]},
                                {picture->linesize[0]}};
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    settings.strength = strength;
    settings.view = view;
    return regrade_grade_apply(grade, &frame, &frame, NULL, &settings, error);
}

/* False for a look, which has no filters, and for a field that was turned with the picture. */
static gboolean filters_make_field(const RegradeGrade *grade, const RegradeFilters *filters)
{
    RegradeGrade remade = *grade;
    const float *field = (const float *)grade->field, *remade_field = (const float *)remade.field;

    regrade_grade_set_filters(&remade, filters);
    for (int i = 0; i < NODES * NODE_VALUES; i++)
        if (fabsf(field[i] - remade_field[i]) > SAME_FIELD)
            return FALSE;
    return TRUE;
}

char *grade_to_json(const RegradeGrade *grade, const RegradeFilters *filters)
{
    return regrade_grade_to_json(grade, filters_make_field(grade, filters) ? filters : NULL);
}

/* The weight of a row or column of nodes in the mean, by the trapezoidal rule. */
static float line_share(int line)
{
    return (line % (FIELD_SIDE - 1) ? 1 : 0.5f) / (FIELD_SIDE - 1);
}

RegradeGrade grade_global_part(const RegradeGrade *grade)
{
    RegradeGrade global = *grade;
    float *field = (float *)global.field, mean[NODE_VALUES] = {0};

    for (int i = 0; i < NODES * NODE_VALUES; i++)
        mean[i % NODE_VALUES] += field[i] * line_share(i / NODE_VALUES % FIELD_SIDE) *
                                 line_share(i / NODE_VALUES / FIELD_SIDE);
    for (int i = 0; i < NODES * NODE_VALUES; i++)
        field[i] = mean[i % NODE_VALUES];
    return global;
}

static guint16 *lattice_point(const AVFrame *lattice, int index)
{
    return picture_rgba64(lattice, index % lattice->width, index / lattice->width);
}

char *grade_to_cube(const RegradeGrade *grade, double strength, GError **error)
{
    const int points = CUBE_SIDE * CUBE_SIDE * CUBE_SIDE;
    const RegradeGrade global = grade_global_part(grade);
    g_autoptr(AVFrame) lattice = picture_new(AV_PIX_FMT_RGBA64LE, points / CUBE_SIDE, CUBE_SIDE);

    /* Red changes fastest. */
    for (int i = 0; i < points; i++)
        for (int c = 0, rest = i; c < 4; c++, rest /= CUBE_SIDE)
            lattice_point(lattice, i)[c] =
                (guint16)(rest % CUBE_SIDE * G_MAXUINT16 / (CUBE_SIDE - 1));
    if (!grade_apply(&global, strength, REGRADE_VIEW_OUTPUT, lattice, error))
        return NULL;

    GString *cube = g_string_new(NULL);
    g_string_append_printf(cube, "TITLE \"Regrade\"\nLUT_3D_SIZE %d\n", CUBE_SIDE);
    for (int i = 0; i < points; i++)
        for (int c = 0; c < 3; c++)
            g_string_append_printf(cube, "%.5f%c",
                                   (double)lattice_point(lattice, i)[c] / G_MAXUINT16,
                                   c < 2 ? ' ' : '\n');
    return g_string_free(cube, FALSE);
}
