/* A grade's error on a sample, and its gradient. */
#include "engine/grade/derivative.h"
#include "loss.h"

/* The weight of an L1 term on black pixels. At run time black is forced to stay black, and this
 * trains the grade to keep it so by itself, in the way that costs the picture least. */
#define BLACK_INSISTENCE 0.4f
/* Likewise on white ones: a burnt highlight that turns grey or tinted is ugly. */
#define WHITE_INSISTENCE 0.5f

/* A knot that is clamped to [0, 1] has no effect, and so no gradient. */
static void drop_clamped_knots(const RgGrade *grade, RgGrade *grad)
{
    for (int c = 0; c < 3; c++) {
        for (int knot = 0; knot < RG_KNOTS; knot++) {
            const float unbounded = (float)knot / RG_SEGMENTS + grade->last_curve[c][knot];
            if (unbounded < 0 || unbounded > 1)
                grad->last_curve[c][knot] = 0;
        }
    }
}

static void roll_off_backward(const RgTrace *trace, float g[3])
{
    const float *rgb = trace->shaped;
    int highest = 0, lowest = 0;

    for (int c = 1; c < 3; c++) {
        highest = rgb[c] > rgb[highest] ? c : highest;
        lowest = rgb[c] < rgb[lowest] ? c : lowest;
    }
    const float high = rgb[highest], low = rg_max(rgb[lowest], 0);
    if (low >= 1) {
        g[0] = g[1] = g[2] = 0;
    } else if (high > 1) {
        const float span = high - low, shrink = (high - 1) / span;
        float shrink_grad = 0, low_grad = 0;
        for (int c = 0; c < 3; c++) {
            shrink_grad -= g[c] * (rg_max(rgb[c], 0) - low);
            low_grad += g[c] * shrink;
            g[c] *= 1 - shrink;
        }
        g[highest] += shrink_grad * (1 - low) / (span * span);
        g[lowest] += low_grad + shrink_grad * shrink / span;
    }
    for (int c = 0; c < 3; c++)
        g[c] = rgb[c] > 0 ? g[c] : 0;
}

static void field_backward(const RgTrace *trace, RgGrade *grad, float g[3])
{
    float terms[3][4];

    for (int c = 0; c < 3; c++)
        g[c] = rg_cubic_backward(trace, c, g[c], terms[c]);
    for (int corner = 0; corner < 4; corner++) {
        const int right = corner % 2, down = corner / 2;
        const int node = (trace->row.knot + down) * RG_KNOTS + trace->column.knot + right;
        const float share = (right ? trace->column.share : 1 - trace->column.share) *
                            (down ? trace->row.share : 1 - trace->row.share);
        for (int c = 0; c < 3; c++)
            for (int power = 0; power < 4; power++)
                grad->field[node][c][power] += share * terms[c][power];
    }
}

/* Returns a pixel's error, and writes its gradient. */
static float pixel_error(const float out[3], const float wanted[3], float insistence,
                         float colour_weight, float g[3])
{
    const float grey = (out[0] + out[1] + out[2] - wanted[0] - wanted[1] - wanted[2]) / 3;
    float error = 0;

    for (int c = 0; c < 3; c++) {
        const float difference = out[c] - wanted[c], colour = colour_weight * (difference - grey);
        const float pull = copysignf(insistence, difference);
        error += difference * (difference + pull) + colour * (difference - grey);
        g[c] = 2 * (difference + colour) + pull;
    }
    return error;
}

GradeError grade_error(const RgGrade *grade, const RgGrade *style, float colour_weight,
                       const Sample *sample, RgGrade *grad)
{
    const float share = 1.0f / (3 * SAMPLE_PIXELS);
    double weighted = 0, plain = 0;

    memset(grad, 0, sizeof *grad);
    for (int i = 0; i < SAMPLE_PIXELS; i++) {
        const SamplePixel *pixel = &sample->pixels[i];
        const float insistence = i < BLACK_PIXELS            ? BLACK_INSISTENCE
                                 : is_white_pixel(sample, i) ? WHITE_INSISTENCE
                                                             : 0;
        const bool styled = style && i < BLACK_PIXELS;
        RgTrace trace, black;
        float g[3];

        if (styled)
            rg_trace(&black, style, pixel->in, pixel->x, pixel->y);
        const float *wanted = styled ? black.out : pixel->wanted;
        rg_trace(&trace, grade, pixel->in, pixel->x, pixel->y);
        plain += pixel_error(trace.out, wanted, 0, 0, g);
        weighted += pixel_error(trace.out, wanted, insistence, colour_weight, g);
        for (int c = 0; c < 3; c++)
            g[c] = rg_last_curve_backward(&trace, grade, c, share * g[c], grad->last_curve[c]);
        roll_off_backward(&trace, g);
        field_backward(&trace, grad, g);
        rg_matrix_backward(&trace, grade, g, grad->matrix, grad->first_curve);
    }
    drop_clamped_knots(grade, grad);
    return (GradeError){(float)weighted * share, (float)plain * share};
}
