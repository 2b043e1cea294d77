#include "reference.h"

#include <stdlib.h>

double roll(Dice *dice, double low, double high)
{
    return low + (high - low) * erand48(dice->state);
}

void random_grade(Dice *dice, RgGrade *grade)
{
    for (int i = 0; i < RG_GRADE_VALUES; i++)
        rg_grade_values(grade)[i] =
            (float)(roll(dice, -1, 1) * (i < RG_GLOBAL_VALUES ? 0.04 : 0.1));
    for (int c = 0; c < 3; c++)
        grade->matrix[c][c] = (float)roll(dice, -0.4, 1.5);
}

static size_t plane_size(const RgFrame *frame, int plane)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    return (size_t)((rg_plane_rows(layout, plane, frame->height) - 1) *
                        frame->planes.stride[plane] +
                    rg_row_bytes(layout, plane, frame->width));
}

static uint8_t *sample_at(const RgFrame *frame, int c, int x, int y)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    const int plane = layout->component[c].plane;

    return frame->planes.data[plane] +
           (plane && layout->chroma_rows == 1 ? y / 2 : y) * frame->planes.stride[plane] +
           rg_sample_offset(layout, c, x);
}

static int code_at(const RgFrame *frame, int c, int x, int y)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    const uint8_t *bytes = sample_at(frame, c, x, y);

    return (layout->depth > 8 ? bytes[0] | bytes[1] << 8 : bytes[0]) >> layout->shift;
}

RgFrame random_frame(Dice *dice, RgLayoutName name, int width, int height, bool limited, double red,
                     double blue)
{
    const RgLayout *layout = &rg_layouts[name];
    const float level = (float)(1 << (layout->depth - 8)),
                highest = (float)((1 << layout->depth) - 1);
    const unsigned used_bits = ((1U << layout->depth) - 1) << layout->shift;
    RgFrame frame = {name,
                     width,
                     height,
                     {limited ? 16 * level : 0,
                      limited ? 219 * level : highest,
                      128 * level,
                      limited ? 224 * level : highest,
                      {(float)red, (float)(1 - red - blue), (float)blue}}};

    for (int plane = 0; plane < 3 && layout->block_bytes[plane]; plane++) {
        frame.planes.stride[plane] = rg_row_bytes(layout, plane, width) + 2 * (int)roll(dice, 0, 5);
        frame.planes.data[plane] = malloc(plane_size(&frame, plane));
        for (size_t i = 0; i < plane_size(&frame, plane); i++)
            frame.planes.data[plane][i] =
                (uint8_t)((unsigned)roll(dice, 0, 256) &
                          used_bits >> (layout->depth > 8 ? i % 2 * 8 : 0));
    }
    return frame;
}

RgFrame frame_copy(const RgFrame *frame)
{
    RgFrame copy = *frame;

    for (int plane = 0; plane < 3 && frame->planes.data[plane]; plane++)
        copy.planes.data[plane] = memcpy(malloc(plane_size(frame, plane)),
                                         frame->planes.data[plane], plane_size(frame, plane));
    return copy;
}

void frame_free(RgFrame *frame)
{
    for (int plane = 0; plane < 3; plane++)
        free(frame->planes.data[plane]);
}

bool frames_equal(const RgFrame *a, const RgFrame *b)
{
    for (int plane = 0; plane < 3 && a->planes.data[plane]; plane++)
        if (memcmp(a->planes.data[plane], b->planes.data[plane], plane_size(a, plane)) != 0)
            return false;
    return true;
}

static double clamp(double value, double high)
{
    return fmin(fmax(value, 0), high);
}

void frame_fill_with_noise(Dice *dice, const RgFrame *frame, double noise)
{
    const RgLayout *layout = &rg_layouts[frame->layout];

    for (int i = 0; i < frame->width * frame->height; i++) {
        for (int c = 0; c < rg_components(layout); c++) {
            const double grey = c && layout->model == RG_YUV ? 0.5 : 0.25;
            const long code =
                lrint(clamp(grey + roll(dice, -noise, noise), 1) * ((1 << layout->depth) - 1));
            const uint16_t stored = (uint16_t)(code << layout->shift);
            memcpy(sample_at(frame, c, i % frame->width, i / frame->width), &stored,
                   (size_t)rg_sample_bytes(layout));
        }
    }
}

int frames_distance(const RgFrame *a, const RgFrame *b)
{
    int largest = 0;

    for (int i = 0; i < a->width * a->height; i++) {
        for (int c = 0; c < rg_components(&rg_layouts[a->layout]); c++) {
            const int x = i % a->width, y = i / a->width,
                      distance = abs(code_at(a, c, x, y) - code_at(b, c, x, y));
            largest = distance > largest ? distance : largest;
        }
    }
    return largest;
}

/* The weight of a knot at a position from 0 to 1. */
static double tent(int knot, double position)
{
    return fmax(1 - fabs(clamp(position, 1) * RG_SEGMENTS - knot), 0);
}

static void roll_off(double rgb[3])
{
    const double high = fmax(fmax(rgb[0], rgb[1]), rgb[2]),
                 low = fmax(fmin(fmin(rgb[0], rgb[1]), rgb[2]), 0);

    for (int c = 0; c < 3; c++) {
        rgb[c] = fmax(rgb[c], 0);
        if (high > 1)
            rgb[c] = low >= 1 ? 1 : low + (rgb[c] - low) * (1 - low) / (high - low);
    }
}

static void apply_grade(const RgGrade *grade, double strength, double x, double y,
                        const double in[3], double out[3])
{
    double curved[3], shaped[3];

    for (int c = 0; c < 3; c++) {
        curved[c] = in[c];
        for (int knot = 0; knot < RG_KNOTS; knot++)
            curved[c] += strength * grade->first_curve[c][knot] * tent(knot, in[c]);
    }
    for (int c = 0; c < 3; c++) {
        double v = curved[c] + strength * grade->matrix[c][3];
        for (int from = 0; from < 3; from++)
            v += strength * grade->matrix[c][from] * curved[from];
        shaped[c] = v;
        for (int corner = 0; corner < 4; corner++) {
            const int row = (int)fmin(clamp(y, 1) * RG_SEGMENTS, RG_SEGMENTS - 1) + corner / 2;
            const int column = (int)fmin(clamp(x, 1) * RG_SEGMENTS, RG_SEGMENTS - 1) + corner % 2;
            const float *cubic = grade->field[row * RG_KNOTS + column][c];
            const double bounded = fmin(v, 1);
            shaped[c] += strength * tent(row, y) * tent(column, x) *
                         (cubic[0] + cubic[1] * v + cubic[2] * v * bounded +
                          cubic[3] * v * bounded * bounded);
        }
    }
    roll_off(shaped);
    for (int c = 0; c < 3; c++) {
        out[c] = 0;
        for (int knot = 1; knot < RG_KNOTS; knot++)
            out[c] += clamp(knot / 16.0 + strength * grade->last_curve[c][knot], 1) *
                      tent(knot, shaped[c]);
    }
}

/* How far the grade moves each of a pixel's samples, in code values. */
static void exact_move(const RgFrame *frame, const RgPlacedGrade *placed, double strength, int x,
                       int y, double move[3])
{
    const RgColourModel model = rg_layouts[frame->layout].model;
    const RgCoding *coding = &frame->coding;
    const double kr = coding->luma[0], kg = coding->luma[1], kb = coding->luma[2];
    const int block_x = x | 1, block_y = y | 1; /* the centre of its block */
    double in[3], out[3];

    for (int c = 0; c < 3; c++)
        in[c] =
            (code_at(frame, model == RG_RGB ? c : 0, x, y) - (double)coding->black) / coding->range;
    if (model == RG_YUV) {
        const double luma = in[0];
        in[0] += (code_at(frame, 2, x, y) - (double)coding->chroma_zero) / coding->chroma_range *
                 2 * (1 - kr);
        in[2] += (code_at(frame, 1, x, y) - (double)coding->chroma_zero) / coding->chroma_range *
                 2 * (1 - kb);
        in[1] = (luma - kr * in[0] - kb * in[2]) / kg;
    }
    for (int c = 0; c < 3; c++)
        in[c] = clamp(in[c], 1);
    apply_grade(&placed->grade, strength,
                0.5 + ((double)block_x / frame->width - 0.5) * placed->zoom[0],
                0.5 + ((double)block_y / frame->height - 0.5) * placed->zoom[1], in, out);

    const double luma = kr * (out[0] - in[0]) + kg * (out[1] - in[1]) + kb * (out[2] - in[2]);
    for (int c = 0; c < 3; c++)
        move[c] = (model == RG_RGB ? out[c] - in[c] : luma) * coding->range;
    if (model == RG_YUV) {
        move[1] = (out[2] - in[2] - luma) / (2 * (1 - kb)) * coding->chroma_range;
        move[2] = (out[0] - in[0] - luma) / (2 * (1 - kr)) * coding->chroma_range;
    }
}

/* A sample moves by the mean of what the pixels that share it call for. */
static double exact_sample(const RgFrame *in, const RgPlacedGrade *placed, double strength, int c,
                           int x, int y)
{
    const RgLayout *layout = &rg_layouts[in->layout];
    double sum = 0, move[3];
    int count = 0;

    for (int row = y & ~1; row <= (y | 1) && row < in->height; row++) {
        for (int column = x & ~1; column <= (x | 1) && column < in->width; column++) {
            if (sample_at(in, c, column, row) == sample_at(in, c, x, y)) {
                exact_move(in, placed, strength, column, row, move);
                sum += move[c];
                count++;
            }
        }
    }
    return clamp(code_at(in, c, x, y) + sum / count, (1 << layout->depth) - 1);
}

double render_error(const RgFrame *in, const RgFrame *out, const RgPlacedGrade *placed,
                    double strength)
{
    const RgLayout *layout = &rg_layouts[in->layout];
    RgFrame restored = frame_copy(out);
    double worst = 0;

    for (int y = 0; y < in->height; y++) {
        for (int x = 0; x < in->width; x++) {
            for (int c = 0; c < rg_components(layout); c++) {
                worst = fmax(worst, fabs(code_at(out, c, x, y) -
                                         exact_sample(in, placed, strength, c, x, y)));
                memcpy(sample_at(&restored, c, x, y), sample_at(in, c, x, y),
                       (size_t)rg_sample_bytes(layout));
            }
        }
    }
    if (!frames_equal(in, &restored))
        worst = INFINITY;
    frame_free(&restored);
    return worst;
}
