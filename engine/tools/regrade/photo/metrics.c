#include "metrics.h"

#include <math.h>

enum { WINDOW = 11, SCALES = 5 };

/* The moments that SSIM takes over each window. */
enum { MEAN_A, MEAN_B, SQUARES, PRODUCT, MOMENTS };

#define DEGREE (G_PI / 180)
#define WINDOW_SIGMA 1.5
#define LUMINANCE_FLOOR (0.01 * 0.01)
#define CONTRAST_FLOOR (0.03 * 0.03)

typedef struct {
    float *a, *b; /* one channel of each picture, from 0 to 1 */
    int width, height;
} Planes;

static float sample(const AVFrame *picture, int x, int y, int channel)
{
    if (picture->format == AV_PIX_FMT_RGBA64LE)
        return (float)picture_rgba64(picture, x, y)[channel] / G_MAXUINT16;
    const int bands = picture->format == AV_PIX_FMT_RGB24 ? 3 : 4;
    return (float)picture->data[0][(gssize)y * picture->linesize[0] + (gssize)bands * x + channel] /
           G_MAXUINT8;
}

static void make_window(double weights[WINDOW])
{
    double sum = 0;

    for (int i = 0; i < WINDOW; i++)
        sum += weights[i] = exp(-pow((i - (WINDOW - 1) / 2.0) / WINDOW_SIGMA, 2) / 2);
    for (int i = 0; i < WINDOW; i++)
        weights[i] /= sum;
}

/* The means over all whole windows of SSIM, and of its term for contrast and structure. */
static void compare(const Planes *planes, double *ssim, double *structure)
{
    const int width = planes->width, columns = width - WINDOW + 1,
              rows = planes->height - WINDOW + 1;
    g_autofree double *tall = g_new(double, (gsize)width *MOMENTS);
    double weights[WINDOW];

    make_window(weights);
    *ssim = *structure = columns > 0 && rows > 0 ? 0 : NAN;
    for (int y = 0; y < rows; y++) {
        memset(tall, 0, (gsize)width * MOMENTS * sizeof *tall);
        for (int i = 0; i < WINDOW; i++) {
            for (int x = 0; x < width; x++) {
                const double a = planes->a[(y + i) * width + x], b = planes->b[(y + i) * width + x];
                const double moments[MOMENTS] = {a, b, a * a + b * b, a * b};
                for (int m = 0; m < MOMENTS; m++)
                    tall[x * MOMENTS + m] += weights[i] * moments[m];
            }
        }
        for (int x = 0; x < columns; x++) {
            double sums[MOMENTS] = {0};
            for (int i = 0; i < WINDOW * MOMENTS; i++)
                sums[i % MOMENTS] += weights[i / MOMENTS] * tall[x * MOMENTS + i];
            const double product = sums[MEAN_A] * sums[MEAN_B];
            const double squares = sums[MEAN_A] * sums[MEAN_A] + sums[MEAN_B] * sums[MEAN_B];
            const double share = (2 * (sums[PRODUCT] - product) + CONTRAST_FLOOR) /
                                 (sums[SQUARES] - squares + CONTRAST_FLOOR) / columns / rows;
            *structure += share;
            *ssim += share * (2 * product + LUMINANCE_FLOOR) / (squares + LUMINANCE_FLOOR);
        }
    }
}

/* In place, by the means of 2x2 blocks. An odd last row or column counts twice. */
static void halve(float *plane, int width, int height)
{
    float *to = plane;

    for (int y = 0; y < height; y += 2) {
        const float *upper = plane + (gssize)y * width;
        const float *lower = plane + (gssize)MIN(y + 1, height - 1) * width;
        for (int x = 0; x < width; x += 2) {
            const int right = MIN(x + 1, width - 1);
            *to++ = (upper[x] + upper[right] + lower[x] + lower[right]) / 4;
        }
    }
}

/* Adds one channel's third of SSIM and MS-SSIM, and uses up the planes. */
static void add_similarity(Planes planes, double scores[METRIC_COUNT])
{
    static const double exponents[SCALES] = {0.0448, 0.2856, 0.3001, 0.2363, 0.1333};
    double product = 1;

    for (int scale = 0; scale < SCALES; scale++) {
        double ssim, structure;
        compare(&planes, &ssim, &structure);
        if (scale == 0)
            scores[METRIC_SSIM] += ssim / 3;
        const double term = scale == SCALES - 1 ? ssim : structure;
        product *= pow(term < 0 ? 0 : term, exponents[scale]);
        halve(planes.a, planes.width, planes.height);
        halve(planes.b, planes.width, planes.height);
        planes.width = (planes.width + 1) / 2;
        planes.height = (planes.height + 1) / 2;
    }
    scores[METRIC_MS_SSIM] += product / 3;
}

typedef struct {
    double l, a, b;
} Lab;

static Lab lab_at(const AVFrame *picture, int x, int y)
{
    /* From linear sRGB to XYZ, as shares of D65 white. */
    static const double to_xyz[3][3] = {{0.433953, 0.376219, 0.189828},
                                        {0.212671, 0.715160, 0.072169},
                                        {0.017757, 0.109469, 0.872774}};
    double xyz[3] = {0};

    for (int c = 0; c < 3; c++) {
        const double value = sample(picture, x, y, c);
        const double linear = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
        for (int i = 0; i < 3; i++)
            xyz[i] += to_xyz[i][c] * linear;
    }
    for (int i = 0; i < 3; i++)
        xyz[i] = xyz[i] > 216.0 / 24389 ? cbrt(xyz[i]) : xyz[i] * 841 / 108 + 4.0 / 29;
    return (Lab){116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

static double vividness(double chroma)
{
    return sqrt(pow(chroma, 7) / (pow(chroma, 7) + pow(25, 7)));
}

/* CIEDE2000. The one in libvips 8.14 is off by up to 1.2 for some pairs of colours. */
static double delta_e(Lab p, Lab q)
{
    const double stretch = 1.5 - vividness((hypot(p.a, p.b) + hypot(q.a, q.b)) / 2) / 2;
    const double chroma_p = hypot(stretch * p.a, p.b), chroma_q = hypot(stretch * q.a, q.b);
    const double hue_p = atan2(p.b, stretch * p.a);
    const double turn = remainder(atan2(q.b, stretch * q.a) - hue_p, 2 * G_PI);
    const double hue = fmod(hue_p + turn / 2 + 2 * G_PI, 2 * G_PI),
                 chroma = (chroma_p + chroma_q) / 2;
    const double from_grey = pow((p.l + q.l) / 2 - 50, 2);
    const double hue_weight = 1 - 0.17 * cos(hue - 30 * DEGREE) + 0.24 * cos(2 * hue) +
                              0.32 * cos(3 * hue + 6 * DEGREE) - 0.2 * cos(4 * hue - 63 * DEGREE);
    const double blue_rotation =
        -2 * vividness(chroma) * sin(60 * DEGREE * exp(-pow((hue / DEGREE - 275) / 25, 2)));
    const double l = (q.l - p.l) / (1 + 0.015 * from_grey / sqrt(20 + from_grey));
    const double c = (chroma_q - chroma_p) / (1 + 0.045 * chroma);
    const double h =
        2 * sqrt(chroma_p * chroma_q) * sin(turn / 2) / (1 + 0.015 * chroma * hue_weight);

    return sqrt(l * l + c * c + h * h + blue_rotation * c * h);
}

static double mean_delta_e(const AVFrame *a, const AVFrame *b)
{
    double sum = 0;

    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            sum += delta_e(lab_at(a, x, y), lab_at(b, x, y));
    return sum / a->width / a->height;
}

void metrics_measure(const AVFrame *a, const AVFrame *b, double scores[METRIC_COUNT])
{
    const int pixels = a->width * a->height;
    g_autofree float *first = g_new0(float, (gsize)pixels), *second = g_new0(float, (gsize)pixels);
    double squared_error = 0;

    scores[METRIC_SSIM] = scores[METRIC_MS_SSIM] = 0;
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < pixels; i++) {
            first[i] = sample(a, i % a->width, i / a->width, c);
            second[i] = sample(b, i % a->width, i / a->width, c);
            squared_error += pow(first[i] - second[i], 2);
        }
        add_similarity((Planes){first, second, a->width, a->height}, scores);
    }
    scores[METRIC_PSNR] = -10 * log10(squared_error / 3 / pixels);
    scores[METRIC_DELTA_E] = mean_delta_e(a, b);
}
