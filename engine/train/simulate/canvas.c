#include "canvas.h"

#include <string.h>

enum { CURVE_STEPS = 64, LEVELS = 128, SPARSE = 7 /* a stride that is enough for statistics */ };
enum { MOST_WAVES = 32 };

static inline Colour photo_pixel(const Photo *photo, int index)
{
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    typedef uint16_t Shorts __attribute__((vector_size(16)));
    typedef int32_t Words __attribute__((vector_size(16)));
    int32_t packed;

    memcpy(&packed, photo->rgbx[index], sizeof packed);
    const Bytes shorts = __builtin_shufflevector((Bytes)(Words){packed}, (Bytes){0}, 0, 16, 1, 17,
                                                 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const Shorts words =
        __builtin_shufflevector((Shorts)shorts, (Shorts){0}, 0, 8, 1, 9, 2, 10, 3, 11);
    return __builtin_convertvector((Words)words, Colour);
}

Colour photo_at(const Photo *photo, float x, float y)
{
    const float dx = x - (float)(int)x, dy = y - (float)(int)y;
    const int index = (int)y * photo->width + (int)x;
    const int across = (int)x < photo->width - 1,
              down = (int)y < photo->height - 1 ? photo->width : 0;
    const Colour above =
        photo_pixel(photo, index) * (1 - dx) + photo_pixel(photo, index + across) * dx;
    const Colour below = photo_pixel(photo, index + down) * (1 - dx) +
                         photo_pixel(photo, index + down + across) * dx;

    return (above + (below - above) * dy) * (Colour){1, 1, 1, photo->has_mask} * (1.0f / 255);
}

/* A negative width mirrors the part. */
static void paint_part(Canvas *canvas, const Photo *photo, float left, float top, float width,
                       float height)
{
    for (int point = 0; point < CANVAS_POINTS; point++)
        canvas->at[point] =
            photo_at(photo, left + canvas_x(point) * width, top + canvas_y(point) * height);
}

void canvas_fill(Canvas *canvas, const Photo *photo)
{
    paint_part(canvas, photo, 0, 0, (float)photo->width - 1, (float)photo->height - 1);
}

void canvas_crop(Canvas *canvas, const Photo *photo, float size, GRand *rng)
{
    const float stretch = log_uniform(rng, 0.75f, 1.33f);
    const float right = (float)photo->width - 1, bottom = (float)photo->height - 1;
    const float width = right * rg_min(size * stretch, 1),
                height = bottom * rg_min(size / stretch, 1);
    const bool mirrored = with_probability(rng, 0.5f);
    const float left = uniform(rng, 0, right - width) + (mirrored ? width : 0);
    const float top = uniform(rng, 0, bottom - height);

    paint_part(canvas, photo, left, top, mirrored ? -width : width, height);
}

Colour any_colour(GRand *rng)
{
    Colour colour = {0};

    for (int c = 0; c < 3; c++)
        colour[c] = uniform(rng, 0, 1);
    return colour;
}

void mask_of_noise(Mask mask, int across, int down, GRand *rng)
{
    float lattice[MOST_WAVES + 1][MOST_WAVES + 1] = {{0}};

    for (int i = 0; i < (across + 1) * (down + 1); i++)
        lattice[i / (across + 1)][i % (across + 1)] = uniform(rng, -1, 1);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = canvas_x(point) * (float)across, y = canvas_y(point) * (float)down;
        const float *above = &lattice[(int)y][(int)x], *below = &lattice[(int)y + 1][(int)x];
        const float right = rg_smoothstep(x - (float)(int)x, 0, 1);

        mask[point] = rg_lerp(rg_lerp(above[0], above[1], right),
                              rg_lerp(below[0], below[1], right), y - (float)(int)y);
    }
}

void canvas_roughen(Canvas *canvas, float amount, GRand *rng)
{
    const float all_over = amount * amount * uniform(rng, 0, 0.5f);

    for (int point = 0; point < CANVAS_POINTS; point += 2) {
        const Colour a = canvas->at[point], b = canvas->at[point + 1], mean = (a + b) / 2;
        const float busy = 2 * amount * fabsf(colour_luma(a - b)) / (colour_luma(mean) + 0.05f);
        const Colour swing =
            mean * (1 - mean * mean) * copysignf(rg_min(all_over + busy, 0.7f), colour_luma(a - b));
        canvas->at[point] = colour_clamp(a + swing);
        canvas->at[point + 1] = colour_clamp(b - swing);
    }
}

void add_tint(float channels[3], float deviation, GRand *rng)
{
    /* Light varies more from warm to cool than from green to magenta. */
    const float warm = bell(rng, deviation), green = bell(rng, 0.45f * deviation);
    const float tint[3] = {warm, green, -warm};

    for (int c = 0; c < 3; c++)
        channels[c] += tint[c] - rg_luma(tint);
}

float srgb_to_light(float value)
{
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

float srgb_from_light(float light)
{
    return light <= 0.0031308f ? light * 12.92f : 1.055f * powf(light, 1 / 2.4f) - 0.055f;
}

static float adjust_tone(const Adjustment *adjustment, int c, float value)
{
    const float gain = exp2f(adjustment->stops[c]), light = srgb_to_light(value);
    const float rolled = gain * light / (1 + adjustment->shoulder * rg_max(gain - 1, 0) * light);
    float v = srgb_from_light(rg_min(rolled, 1));

    v += adjustment->contrast[c] * v * (1 - v) * (2 * v - 1);
    v = powf(rg_max(v, 0), expf(adjustment->gamma[c]));
    return rg_lerp(adjustment->black[c], 1 + adjustment->white[c], v);
}

void canvas_adjust(Canvas *canvas, const Adjustment *adjustment)
{
    float curve[3][CURVE_STEPS + 2];
    Colour column[3] = {{0}};

    for (int c = 0; c < 3; c++) {
        for (int step = 0; step <= CURVE_STEPS; step++)
            curve[c][step] = adjust_tone(adjustment, c, (float)step / CURVE_STEPS);
        curve[c][CURVE_STEPS + 1] = curve[c][CURVE_STEPS];

        Colour primary = {0};
        primary[c] = 1;
        for (int to = 0; to < 3; to++)
            column[c][to] =
                primary[to] + adjustment->saturation * (primary[to] - colour_luma(primary));
    }
    for (int c = 0; c < 3; c++) {
        for (int to = 0; to < 3; to++) {
            column[c][to] += adjustment->crosstalk[to][c];
            column[to][to] -= adjustment->crosstalk[to][c]; /* grey stays grey */
        }
    }
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour in = canvas->at[point];
        const Colour place =
            colour_clamp(column[0] * in[0] + column[1] * in[1] + column[2] * in[2]) * CURVE_STEPS;
        const int step[3] = {(int)place[0], (int)place[1], (int)place[2]};
        const Colour from = {curve[0][step[0]], curve[1][step[1]], curve[2][step[2]]};
        const Colour to = {curve[0][step[0] + 1], curve[1][step[1] + 1], curve[2][step[2] + 1]};
        const Colour share = place - (Colour){(float)step[0], (float)step[1], (float)step[2]};
        canvas->at[point] = colour_clamp(from + (to - from) * share);
    }
}

void canvas_vignette(Canvas *canvas, float corner, GRand *rng)
{
    const float centre_x = 0.5f + bell(rng, 0.03f), centre_y = 0.5f + bell(rng, 0.03f);
    const float wide = uniform(rng, 0.8f, 1.5f), steep = uniform(rng, 0, 1);

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = canvas_x(point) - centre_x, y = canvas_y(point) - centre_y;
        const float far = 2 * (wide * x * x + (2 - wide) * y * y);
        const float gain = 1 / (1 + (1 / corner - 1) * rg_lerp(far, far * far, steep));
        canvas->at[point] = colour_clamp(canvas->at[point] * gain);
    }
}

/* The level that `share` of the counts lie below. */
static float percentile(const int histogram[LEVELS + 1], int total, float share)
{
    int level = 0;
    for (int below = histogram[0]; (float)below < share * (float)total; below += histogram[level])
        level++;
    return (float)level / LEVELS;
}

CanvasLevels canvas_levels(const Canvas *canvas)
{
    int lumas[LEVELS + 1] = {0}, highs[LEVELS + 1] = {0}, count = 0;
    CanvasLevels levels = {{0}, {1e-6f, 1e-6f, 1e-6f}, 0, 0, 0};
    float weights = 1e-6f, squares = 0;

    for (int point = 0; point < CANVAS_POINTS; point += SPARSE, count++) {
        const Colour colour = canvas->at[point];
        const float high = rg_max(rg_max(colour[0], colour[1]), colour[2]);
        const float low = rg_min(rg_min(colour[0], colour[1]), colour[2]);
        const float weight = high < 0.98f ? low * low * low * low : 0;

        lumas[(int)(colour_luma(colour) * LEVELS)]++;
        highs[(int)(high * LEVELS)]++;
        levels.mean += colour;
        levels.light += colour * weight;
        weights += weight;
        squares += colour_luma(colour) * colour_luma(colour);
    }
    levels.mean /= (float)count;
    levels.light /= weights;
    levels.spread = sqrtf(rg_max(squares / (float)count - powf(colour_luma(levels.mean), 2), 0));
    levels.darkest = percentile(lumas, count, 0.004f);
    levels.brightest = percentile(highs, count, 0.99f);
    return levels;
}

float canvas_distance(const Canvas *a, const Canvas *b)
{
    Colour sum = {0};
    int count = 0;

    for (int point = 0; point < CANVAS_POINTS; point += SPARSE, count += 3)
        sum += (a->at[point] - b->at[point]) * (a->at[point] - b->at[point]);
    return sqrtf((sum[0] + sum[1] + sum[2]) / (float)count);
}
