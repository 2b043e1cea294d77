#include "figure.h"

#include "grades.h"

#include <cairo.h>
#include <math.h>

enum { COLUMNS = 3, PANEL_SIDE = 420, MARGIN = 12, CAPTION = 26, RAMP_STEPS = 256, INSTANCES = 3 };

#define PEAK_HEAT 0.4F /* a clear colour, with the picture still visible */
#define LEAST_PEAK 0.01F

typedef struct {
    cairo_t *cairo;
    int width, height; /* of a panel */
    int panels;        /* so far */
    RegradeOrientation orientation;
} Figure;

static gboolean is_transposed(RegradeOrientation orientation)
{
    return orientation == REGRADE_TURN_90 || orientation == REGRADE_TURN_270 ||
           orientation >= REGRADE_FLIP_DIAGONAL;
}

/* An RGBA64LE copy that fills a panel once it is upright. */
static AVFrame *shrink(const Figure *figure, const AVFrame *picture, GError **error)
{
    const gboolean transposed = is_transposed(figure->orientation);

    return picture_to_rgba64(picture, transposed ? figure->height : figure->width,
                             transposed ? figure->width : figure->height, error);
}

static AVFrame *upright_copy(const AVFrame *picture, RegradeOrientation orientation)
{
    const gboolean transposed = is_transposed(orientation);
    const gboolean mirror_x = orientation == REGRADE_FLIP_HORIZONTAL ||
                              orientation == REGRADE_TURN_180 || orientation == REGRADE_TURN_90 ||
                              orientation == REGRADE_FLIP_ANTIDIAGONAL;
    const gboolean mirror_y = orientation == REGRADE_FLIP_VERTICAL ||
                              orientation == REGRADE_TURN_180 || orientation == REGRADE_TURN_270 ||
                              orientation == REGRADE_FLIP_ANTIDIAGONAL;
    AVFrame *copy = picture_new(AV_PIX_FMT_RGBA64LE, transposed ? picture->height : picture->width,
                                transposed ? picture->width : picture->height);

    for (int y = 0; y < copy->height; y++) {
        for (int x = 0; x < copy->width; x++) {
            const int column = mirror_x ? copy->width - 1 - x : x;
            const int row = mirror_y ? copy->height - 1 - y : y;
            memcpy(picture_rgba64(copy, x, y),
                   transposed ? picture_rgba64(picture, row, column)
                              : picture_rgba64(picture, column, row),
                   4 * sizeof(guint16));
        }
    }
    return copy;
}

/* Captions the next panel, and moves the origin to its corner. */
static void begin_panel(Figure *figure, const char *caption)
{
    const int column = figure->panels % COLUMNS, row = figure->panels / COLUMNS;

    figure->panels++;
    cairo_identity_matrix(figure->cairo);
    cairo_translate(figure->cairo, MARGIN + column * (figure->width + MARGIN),
                    CAPTION + row * (figure->height + CAPTION));
    cairo_set_source_rgb(figure->cairo, 0, 0, 0);
    cairo_move_to(figure->cairo, 0, -6);
    cairo_show_text(figure->cairo, caption);
}

static void draw_picture(Figure *figure, const char *caption, const AVFrame *picture,
                         RegradeOrientation orientation)
{
    g_autoptr(AVFrame) upright = upright_copy(picture, orientation);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, upright->width, upright->height);

    for (int y = 0; y < upright->height; y++) {
        guint32 *row = (guint32 *)(cairo_image_surface_get_data(surface) +
                                   (gssize)y * cairo_image_surface_get_stride(surface));
        for (int x = 0; x < upright->width; x++)
            for (int c = 0; c < 3; c++)
                row[x] = row[x] << 8 | picture_rgba64(upright, x, y)[c] >> 8;
    }
    cairo_surface_mark_dirty(surface);
    begin_panel(figure, caption);
    cairo_set_source_surface(figure->cairo, surface, 0, 0);
    cairo_paint(figure->cairo);
    cairo_surface_destroy(surface);
}

/* What the global part of the grade does to greys, in each channel. */
static gboolean draw_curves(Figure *figure, const RegradeGrade *grade, GError **error)
{
    const RegradeGrade global = grade_global_part(grade);
    g_autoptr(AVFrame) ramp = picture_new(AV_PIX_FMT_RGBA64LE, RAMP_STEPS, 1);
    cairo_t *cairo = figure->cairo;

    for (int i = 0; i < 4 * RAMP_STEPS; i++)
        picture_rgba64(ramp, 0, 0)[i] = (guint16)(i / 4 * G_MAXUINT16 / (RAMP_STEPS - 1));
    if (!grade_apply(&global, 1, REGRADE_VIEW_OUTPUT, ramp, error))
        return FALSE;

    begin_panel(figure, "Curves");
    cairo_set_source_rgb(cairo, 0.75, 0.75, 0.75);
    cairo_rectangle(cairo, 0, 0, figure->width, figure->height);
    cairo_move_to(cairo, 0, figure->height);
    cairo_line_to(cairo, figure->width, 0);
    cairo_stroke(cairo);
    for (int c = 0; c < 3; c++) {
        cairo_set_source_rgba(cairo, 0.9 * (c == 0), 0.6 * (c == 1), c == 2, 0.8);
        for (int x = 0; x < RAMP_STEPS; x++)
            cairo_line_to(cairo, figure->width * x / (RAMP_STEPS - 1.0),
                          figure->height *
                              (1 - (double)picture_rgba64(ramp, x, 0)[c] / G_MAXUINT16));
        cairo_stroke(cairo);
    }
    return TRUE;
}

/* The field's largest relative change to green at 0.5, which is what a heat map shows. */
static float peak_of(const RegradeGrade *grade)
{
    const gsize side = G_N_ELEMENTS(grade->field);
    float peak = 0;

    for (gsize node = 0; node < side * side; node++) {
        const float *cubic = grade->field[node / side][node % side][1];
        const float change = 2 * cubic[0] + cubic[1] + cubic[2] / 2 + cubic[3] / 4;
        peak = fabsf(change) > fabsf(peak) ? change : peak;
    }
    return peak;
}

/* Filters differ a hundredfold in strength, so each map has its own scale. */
static gboolean draw_heat(Figure *figure, const char *name, const RegradeGrade *grade,
                          const AVFrame *picture, RegradeOrientation orientation, GError **error)
{
    const float peak = peak_of(grade);
    g_autofree char *caption = g_strdup_printf("%s, up to %+.0f%%", name, 100 * (double)peak);
    g_autoptr(AVFrame) heat = upright_copy(picture, REGRADE_UPRIGHT);
    RegradeGrade scaled = *grade;

    for (gsize i = 0; i < sizeof grade->field / sizeof(float); i++)
        ((float *)scaled.field)[i] *= PEAK_HEAT / fmaxf(fabsf(peak), LEAST_PEAK);
    if (!grade_apply(&scaled, 1, REGRADE_VIEW_HEATMAP, heat, error))
        return FALSE;
    draw_picture(figure, caption, heat, orientation);
    return TRUE;
}

/* The graduated filters, the elliptical ones, the cubic and the dense part, each with the others
 * neutral. */
static gboolean draw_filters(Figure *figure, const RegradeFilters *filters, const AVFrame *picture,
                             GError **error)
{
    g_autoptr(AVFrame) upright = upright_copy(picture, figure->orientation);

    enum { CUBIC = 2 * INSTANCES, DENSE };

    for (int i = 0; i <= DENSE; i++) {
        const int instance = i % INSTANCES;
        g_autofree char *caption =
            i >= CUBIC ? g_strdup(i == CUBIC ? "Cubic" : "Dense")
                       : g_strdup_printf("%s %d", i < INSTANCES ? "Graduated" : "Elliptical",
                                         instance + 1);
        RegradeFilters one = {.amount = filters->amount};
        RegradeGrade grade = {0};

        if (i < INSTANCES)
            one.graduated[instance] = filters->graduated[instance];
        else if (i < CUBIC)
            one.elliptical[instance] = filters->elliptical[instance];
        else if (i == CUBIC)
            memcpy(one.cubic, filters->cubic, sizeof one.cubic);
        else
            memcpy(one.dense, filters->dense, sizeof one.dense);
        regrade_grade_set_filters(&grade, &one);
        if (!draw_heat(figure, caption, &grade, upright, REGRADE_UPRIGHT, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean draw_panels(Figure *figure, const AVFrame *before, const AVFrame *after,
                            const Findings *findings, GError **error)
{
    g_autoptr(AVFrame) small_before = shrink(figure, before, error);
    g_autoptr(AVFrame) small_after = small_before ? shrink(figure, after, error) : NULL;

    if (!small_after)
        return FALSE;
    draw_picture(figure, "Before", small_before, figure->orientation);
    draw_picture(figure, "After", small_after, figure->orientation);
    return draw_curves(figure, &findings->grade, error) &&
           (findings->filters.amount == 0 ||
            draw_filters(figure, &findings->filters, small_before, error)) &&
           draw_heat(figure, "Whole field", &findings->grade, small_before, figure->orientation,
                     error);
}

static cairo_status_t append(void *png, const unsigned char *bytes, unsigned size)
{
    g_byte_array_append(png, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

GBytes *figure_draw(const AVFrame *before, const AVFrame *after, RegradeOrientation orientation,
                    const Findings *findings, GError **error)
{
    const gboolean transposed = is_transposed(orientation);
    const int longest = MAX(before->width, before->height);
    const int rows = findings->filters.amount == 0 ? 2 : 4;
    Figure figure = {
        .width = MAX((transposed ? before->height : before->width) * PANEL_SIDE / longest, 1),
        .height = MAX((transposed ? before->width : before->height) * PANEL_SIDE / longest, 1),
        .orientation = orientation,
    };
    cairo_surface_t *page =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, MARGIN + COLUMNS * (figure.width + MARGIN),
                                   MARGIN + rows * (figure.height + CAPTION));
    g_autoptr(GByteArray) png = g_byte_array_new();

    figure.cairo = cairo_create(page);
    cairo_set_font_size(figure.cairo, 14);
    cairo_set_source_rgb(figure.cairo, 1, 1, 1);
    cairo_paint(figure.cairo);
    const gboolean drawn = draw_panels(&figure, before, after, findings, error);
    cairo_surface_write_to_png_stream(page, append, png);
    cairo_destroy(figure.cairo);
    cairo_surface_destroy(page);
    return drawn ? g_byte_array_free_to_bytes(g_steal_pointer(&png)) : NULL;
}
