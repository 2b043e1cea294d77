/* The backward pass of trace.h. */
#include "kernels/trace.h"
#include "loss.h"

/* Black will be forced to stay black. Its error counts in full however small it is, so that the
 * grade keeps it there by itself and in the way that costs the picture least. */
#define BLACK_INSISTENCE 0.4f

static void last_curve_backward(const RgTrace *trace, const RgGrade *grade, RgGrade *grad,
                                float g[3])
{
    for (int c = 0; c < 3; c++) {
        const RgPlace place = rg_place(trace->rolled[c]);
        for (int side = 0; side < 2; side++) {
            const int knot = place.knot + side;
            const float unbounded = (float)knot / RG_SEGMENTS + grade->last_curve[c][knot];
            if (knot && unbounded >= 0 && unbounded <= 1)
                grad->last_curve[c][knot] += g[c] * (side ? place.share : 1 - place.share);
        }
        g[c] *= RG_SEGMENTS *
                (rg_last_knot(grade, 1, c, place.knot + 1) - rg_last_knot(grade, 1, c, place.knot));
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

    for (int c = 0; c < 3; c++) {
        const float v = trace->mixed[c], bounded = rg_min(v, 1), *cubic = trace->cubic[c];
        terms[c][0] = g[c];
        terms[c][1] = g[c] * v;
        terms[c][2] = terms[c][1] * bounded;
        terms[c][3] = terms[c][2] * bounded;
        g[c] *= v < 1 ? cubic[1] + v * (2 * cubic[2] + 3 * v * cubic[3])
                      : cubic[1] + cubic[2] + cubic[3];
    }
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

static void matrix_and_first_curve_backward(const RgTrace *trace, const RgGrade *grade,
                                            RgGrade *grad, const float g[3])
{
    for (int from = 0; from < 3; from++) {
        const RgPlace place = rg_place(trace->in[from]);
        float curved = g[from];

        for (int c = 0; c < 3; c++) {
            grad->matrix[c][from] += g[c] * trace->curved[from];
            curved += g[c] * grade->matrix[c][from];
        }
        grad->matrix[from][3] += g[from];
        grad->first_curve[from][place.knot] += curved * (1 - place.share);
        grad->first_curve[from][place.knot + 1] += curved * place.share;
    }
}

float grade_error(const RgGrade *grade, const Sample *sample, RgGrade *grad)
{
    const float share = 1.0f / (3 * SAMPLE_PIXELS);
    double sum = 0;

    memset(grad, 0, sizeof *grad);
    for (int i = 0; i < SAMPLE_PIXELS; i++) {
        const SamplePixel *pixel = &sample->pixels[i];
        RgTrace trace;
        float g[3];

        rg_trace(&trace, grade, pixel->in, pixel->x, pixel->y);
        for (int c = 0; c < 3; c++) {
            const float difference = trace.out[c] - pixel->wanted[c];
            const float insistence = i < BLACK_PIXELS ? BLACK_INSISTENCE : 0;
            sum += difference * (difference + insistence);
            g[c] = share * (2 * difference + insistence);
        }
        last_curve_backward(&trace, grade, grad, g);
        roll_off_backward(&trace, g);
        field_backward(&trace, grad, g);
        matrix_and_first_curve_backward(&trace, grade, grad, g);
    }
    return (float)sum * share;
}
