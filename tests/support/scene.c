#include "scene.h"

#include <math.h>

enum { PATCHES = 40 };

Picture *picture_new(int width, int height)
{
    Picture *picture = g_new(Picture, 1);

    *picture = (Picture){width, height, g_malloc0_n((gsize)width * (gsize)height, 4)};
    return picture;
}

Picture *picture_copy(const Picture *picture)
{
    return picture_scaled(picture, 1);
}

void picture_free(Picture *picture)
{
    g_free(picture->rgba);
    g_free(picture);
}

static guint8 to_level(double value)
{
    return (guint8)(CLAMP(value, 0, 255) + 0.5);
}

Picture *scene_new(int width, int height, guint32 seed, double exposure)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    Picture *picture = picture_new(width, height);
    struct {
        double x, y, sharpness, rgb[3];
    } patches[PATCHES];

    for (int i = 0; i < PATCHES; i++) {
        const double grey = g_rand_double_range(rng, 15, 235);
        patches[i].x = g_rand_double(rng);
        patches[i].y = g_rand_double(rng);
        patches[i].sharpness = g_rand_double_range(rng, 100, 300);
        for (int c = 0; c < 3; c++)
            patches[i].rgb[c] = grey * g_rand_double_range(rng, 0.8, 1.2);
    }
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            guint8 *pixel = picture->rgba[y * width + x];
            double sum[3] = {0}, weights = 0;
            for (int i = 0; i < PATCHES; i++) {
                const double dx = (x + 0.5) / width - patches[i].x,
                             dy = (y + 0.5) / height - patches[i].y;
                const double near = 1 / (1 + patches[i].sharpness * (dx * dx + dy * dy));
                const double weight = near * near * near * near;
                for (int c = 0; c < 3; c++)
                    sum[c] += weight * patches[i].rgb[c];
                weights += weight;
            }
            for (int c = 0; c < 3; c++)
                pixel[c] = to_level(exposure * sum[c] / weights);
            pixel[3] = (guint8)(x + y);
        }
    }
    return picture;
}

typedef struct {
    int left, top, right, bottom;
} Pixels;

static Pixels pixels_of(const Picture *picture, Box box)
{
    return (Pixels){(int)lround(box.left * picture->width), (int)lround(box.top * picture->height),
                    (int)lround(box.right * picture->width),
                    (int)lround(box.bottom * picture->height)};
}

void picture_fill(Picture *picture, Box box, const guint8 rgb[3])
{
    const Pixels area = pixels_of(picture, box);

    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            memcpy(picture->rgba[y * picture->width + x], rgb, 3);
}

Picture *picture_scaled(const Picture *picture, double gain)
{
    Picture *scaled = picture_new(picture->width, picture->height);

    for (int i = 0; i < picture->width * picture->height; i++)
        for (int c = 0; c < 4; c++)
            scaled->rgba[i][c] = to_level(picture->rgba[i][c] * (c < 3 ? gain : 1));
    return scaled;
}

Picture *picture_boxed(const Picture *picture, Box box)
{
    const Pixels area = pixels_of(picture, box);
    Picture *boxed = picture_new(picture->width, picture->height);

    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            const int from_x =
                (2 * (x - area.left) + 1) * picture->width / (2 * (area.right - area.left));
            const int from_y =
                (2 * (y - area.top) + 1) * picture->height / (2 * (area.bottom - area.top));
            memcpy(boxed->rgba[y * picture->width + x],
                   picture->rgba[from_y * picture->width + from_x], 4);
        }
    }
    return boxed;
}

static double channel_mean(const Picture *picture, Box box, int c)
{
    const Pixels area = pixels_of(picture, box);
    gint64 sum = 0;

    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            sum += picture->rgba[y * picture->width + x][c];
    return (double)sum / ((area.right - area.left) * (area.bottom - area.top));
}

double picture_brightness(const Picture *picture, Box box)
{
    return 0.2126 * channel_mean(picture, box, 0) + 0.7152 * channel_mean(picture, box, 1) +
           0.0722 * channel_mean(picture, box, 2);
}

double picture_shift(const Picture *a, Box in_a, const Picture *b, Box in_b)
{
    double largest = 0;

    for (int c = 0; c < 3; c++)
        largest = fmax(largest, fabs(channel_mean(a, in_a, c) - channel_mean(b, in_b, c)));
    return largest;
}

double picture_error(const Picture *a, const Picture *b)
{
    gint64 sum = 0;

    for (int i = 0; i < a->width * a->height * 3; i++)
        sum += abs(a->rgba[i / 3][i % 3] - b->rgba[i / 3][i % 3]);
    return (double)sum / (3.0 * a->width * a->height);
}

double picture_psnr(const Picture *a, const Picture *b)
{
    gint64 sum = 0;

    for (int i = 0; i < a->width * a->height; i++)
        for (int c = 0; c < 3; c++)
            sum += (gint64)(a->rgba[i][c] - b->rgba[i][c]) * (a->rgba[i][c] - b->rgba[i][c]);
    return fmin(10 * log10(255.0 * 255 * 3 * a->width * a->height / ((double)sum + 1e-9)), 60);
}

Picture *picture_with_noise(const Picture *picture, double deviation, guint32 seed)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    Picture *noisy = picture_copy(picture);

    for (int i = 0; i < 3 * picture->width * picture->height; i++) {
        double sum = 0; /* of three, which is near enough to normal */
        for (int draw = 0; draw < 3; draw++)
            sum += g_rand_double_range(rng, -deviation, deviation);
        guint8 *sample = &noisy->rgba[i / 3][i % 3];
        *sample = (guint8)CLAMP(lrint(*sample + sum), 0, 255);
    }
    return noisy;
}
