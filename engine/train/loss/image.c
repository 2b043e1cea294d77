/* The papers' losses, on whole images. */
#include "engine/cpu/floats.h"
#include "kernels/layers/dual.h"
#include "loss.h"

#define WINDOW_SIGMA 1.5f
#define SSIM_C1 1e-4f
#define SSIM_C2 9e-4f

enum { LEVELS = 5, WINDOW_RADIUS = 2 };

/* The last is four times the usual one, as in the authors' code. */
static const float level_exponents[LEVELS] = {0.0448f, 0.2856f, 0.3001f, 0.2363f, 4 * 0.1333f};

/* Adds the picture, as it would be shown, to the score. Returns its unclamped mean squared error.
 */
static double score_image(Score *score, const float *output, const float *target, int pixels)
{
    double squares = 0, shown = 0;

    for (int i = 0; i < pixels * RG_VECTOR; i++) {
        const float clamped = rg_clamp(output[i], 0, 1) - target[i];
        squares += (output[i] - target[i]) * (output[i] - target[i]);
        shown += clamped * clamped;
    }
    score->samples++;
    score_picture(score, (float)(shown / (3 * pixels)));
    return squares / (3 * pixels);
}

void psnr_loss(const float *output, const float *target, int side, float *output_grad, Score *score)
{
    const int pixels = side * side;
    const double error = score_image(score, output, target, pixels) + 1e-8;
    const float slope = (float)(20 / (G_LN10 * error * 3 * pixels));

    score->loss += 10 * log10(error);
    for (int i = 0; i < pixels * RG_VECTOR; i++)
        output_grad[i] = slope * (output[i] - target[i]);
}

static Dual dual_power(Dual a, float exponent)
{
    const float value = powf(a[0], exponent);
    return dual_chain(a, value, exponent * value / a[0]);
}

/* L, a and b, each scaled to about [0, 1], with their derivatives by R, G and B. */
static void scaled_lab(const float *rgb, Dual lab[3])
{
    static const float to_xyz[3][3] = {{0.412453f, 0.357580f, 0.180423f},
                                       {0.212671f, 0.715160f, 0.072169f},
                                       {0.019334f, 0.119193f, 0.950227f}};
    static const float white[3] = {0.950456f, 1, 1.088754f};
    const float knee = 6.0f / 29;
    Dual linear[3], f[3];

    for (int c = 0; c < 3; c++) {
        Dual v = dual_constant(rgb[c]);
        v[c + 1] = 1;
        linear[c] =
            rgb[c] <= 0.04045f ? v / 12.92f : dual_power(dual_plus(v, 0.055f) / 1.055f, 2.4f);
    }
    for (int i = 0; i < 3; i++) {
        const Dual t =
            (linear[0] * to_xyz[i][0] + linear[1] * to_xyz[i][1] + linear[2] * to_xyz[i][2]) /
            white[i];
        f[i] = t[0] <= knee * knee * knee ? dual_plus(t / (3 * knee * knee), 4.0f / 29)
                                          : dual_power(t, 1.0f / 3);
    }
    lab[0] = dual_plus(f[1] * 1.16f, -0.16f);
    lab[1] = dual_plus((f[0] - f[1]) * (250.0f / 110), 0.5f);
    lab[2] = dual_plus((f[1] - f[2]) * (100.0f / 110), 0.5f);
}

/* A Gaussian window over every lane, with zeros outside. It is its own transpose. */
static void smooth(RgVector *to, const RgVector *from, int side)
{
    float window[2 * WINDOW_RADIUS + 1], total = 0;

    for (int i = -WINDOW_RADIUS; i <= WINDOW_RADIUS; i++)
        total += window[i + WINDOW_RADIUS] =
            expf((float)(-i * i) / (2 * WINDOW_SIGMA * WINDOW_SIGMA));
    for (int pixel = 0; pixel < side * side; pixel++) {
        const int x = pixel % side, y = pixel / side;
        RgVector sum = vector_zero();

        for (int v = MAX(y - WINDOW_RADIUS, 0); v <= MIN(y + WINDOW_RADIUS, side - 1); v++)
            for (int u = MAX(x - WINDOW_RADIUS, 0); u <= MIN(x + WINDOW_RADIUS, side - 1); u++)
                sum += from[v * side + u] *
                       (window[v - y + WINDOW_RADIUS] * window[u - x + WINDOW_RADIUS]);
        to[pixel] = sum / (total * total);
    }
}

/* One pixel of one level of the two lightness pyramids. */
typedef struct {
    float own, other;
    float slope; /* of a similarity, by `own` */
} Lightness;

/* The mean of SSIM's contrast and structure term, or of all of SSIM. Sets the slopes. */
static float similarity(Lightness *level, int side, bool with_luminance)
{
    const int pixels = side * side;
    RgVector *terms = (RgVector *)rg_floats_new((gsize)2 * (gsize)pixels * RG_VECTOR),
             *means = terms + pixels;
    double sum = 0;

    for (int i = 0; i < pixels; i++) {
        const float x = level[i].own, y = level[i].other;
        terms[i] = (RgVector){x, x * x, x * y, y, y * y};
    }
    smooth(means, terms, side);
    for (int i = 0; i < pixels; i++) {
        const Dual x = {means[i][0], 1}, xx = {means[i][1], 0, 1}, xy = {means[i][2], 0, 0, 1};
        const float y = means[i][3], yy = means[i][4];
        terms[i] = dual_times(dual_plus((xy - x * y) * 2, SSIM_C2),
                              dual_inverse(dual_plus(xx - dual_square(x), yy - y * y + SSIM_C2)));
        if (with_luminance)
            terms[i] = dual_times(dual_times(terms[i], dual_plus(x * (2 * y), SSIM_C1)),
                                  dual_inverse(dual_plus(dual_square(x), y * y + SSIM_C1)));
        sum += terms[i][0];
    }
    smooth(means, terms, side);
    for (int i = 0; i < pixels; i++)
        level[i].slope =
            (means[i][1] + 2 * level[i].own * means[i][2] + level[i].other * means[i][3]) /
            (float)pixels;
    g_aligned_free(terms);
    return (float)(sum / pixels);
}

/* One of the four pixels of `level` that pixel `i` of the next, coarser level averages. */
static Lightness *child(Lightness *level, int side, int i, int corner)
{
    return &level[(i / (side / 2) * 2 + corner / 2) * side + i % (side / 2) * 2 + corner % 2];
}

/* The logarithm of MS-SSIM from this level down. Sets the slopes to its gradient. */
/* NOLINTNEXTLINE(misc-no-recursion): LEVELS deep */
static float log_ms_ssim(Lightness *level, int side, int depth)
{
    const bool last = depth == LEVELS - 1;
    const float raised = similarity(level, side, last) + 1;
    const int coarse_pixels = (side / 2) * (side / 2);
    float sum = level_exponents[depth] * logf(raised / 2);

    for (int i = 0; i < side * side; i++)
        level[i].slope *= level_exponents[depth] / raised;
    if (last)
        return sum;

    g_autofree Lightness *coarse = g_new0(Lightness, coarse_pixels);
    for (int i = 0; i < 4 * coarse_pixels; i++) {
        coarse[i / 4].own += child(level, side, i / 4, i % 4)->own / 4;
        coarse[i / 4].other += child(level, side, i / 4, i % 4)->other / 4;
    }
    sum += log_ms_ssim(coarse, side / 2, depth + 1);
    for (int i = 0; i < 4 * coarse_pixels; i++)
        child(level, side, i / 4, i % 4)->slope += coarse[i / 4].slope / 4;
    return sum;
}

void lab_and_ms_ssim(const float *output, const float *target, int side, LabWeights weights,
                     float *output_grad, Score *score)
{
    const int pixels = side * side;
    g_autofree Lightness *lightness = g_new0(Lightness, pixels);
    g_autofree float (*lightness_slopes)[3] = g_malloc_n((gsize)pixels, sizeof *lightness_slopes);

    score_image(score, output, target, pixels);
    for (ptrdiff_t i = 0; i < pixels; i++) {
        Dual own[3], other[3], distance = vector_zero();

        scaled_lab(output + i * RG_VECTOR, own);
        scaled_lab(target + i * RG_VECTOR, other);
        for (int c = 0; c < 3; c++) {
            const Dual difference = dual_plus(own[c], -other[c][0]);
            distance +=
                difference * (copysignf(weights.distance, difference[0]) / (float)(3 * pixels));
            lightness_slopes[i][c] = own[0][c + 1];
        }
        score->loss += distance[0];
        vector_store(output_grad + i * RG_VECTOR,
                     (RgVector){distance[1], distance[2], distance[3]});
        lightness[i] = (Lightness){own[0][0], other[0][0]};
    }
    const float ms_ssim = expf(log_ms_ssim(lightness, side, 0));
    score->loss += weights.structure * (1 - ms_ssim);
    for (int i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++)
            output_grad[i * RG_VECTOR + c] -=
                weights.structure * ms_ssim * lightness[i].slope * lightness_slopes[i][c];
}

void lab_loss(const float *output, const float *target, int side, float *output_grad, Score *score)
{
    lab_and_ms_ssim(output, target, side, (LabWeights){1, 1e-3f}, output_grad, score);
}
