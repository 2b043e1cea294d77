#include "sample.h"

/* Of so many of the loss's pixels, one is where people look: on a face, or where a halo would be.
 */
enum { FOCUS_EVERY = 3 };

static void paint_box(RgThumbnail *thumbnail, int left, int top, int width, int height,
                      const float rgb[3], float cover)
{
    for (int y = top; y < MIN(top + height, RG_THUMB); y++)
        for (int x = left; x < MIN(left + width, RG_THUMB); x++)
            for (int c = 0; c < 3; c++)
                thumbnail->rgb[y * RG_THUMB + x][c] =
                    rg_lerp(thumbnail->rgb[y * RG_THUMB + x][c], rgb[c], cover);
}

static void add_logo(RgThumbnail *thumbnail, GRand *rng)
{
    const int width = g_rand_int_range(rng, 3, 12), height = g_rand_int_range(rng, 3, 12);
    const int margin_x = g_rand_int_range(rng, 0, 5), margin_y = g_rand_int_range(rng, 0, 5);
    const int left = with_probability(rng, 0.5f) ? margin_x : RG_THUMB - margin_x - width;
    const int top = with_probability(rng, 0.5f) ? margin_y : RG_THUMB - margin_y - height;
    const bool white = with_probability(rng, 0.7f);
    float rgb[3];

    for (int c = 0; c < 3; c++)
        rgb[c] = white ? 1 : uniform(rng, 0, 1);
    paint_box(thumbnail, left, top, width, height, rgb, rg_min(uniform(rng, 0.5f, 1.5f), 1));
}

static void add_subtitle(RgThumbnail *thumbnail, GRand *rng)
{
    const int half = g_rand_int_range(rng, 6, 26), top = g_rand_int_range(rng, 50, 59);
    const int height = g_rand_int_range(rng, 2, 6);

    for (int x = RG_THUMB / 2 - half; x < RG_THUMB / 2 + half; x++)
        paint_box(thumbnail, x, top, 1, height, (const float[]){1, 1, 1}, uniform(rng, 0, 0.8f));
}

static void pick_pixels(Sample *sample, GRand *rng)
{
    for (int i = 0; i < SAMPLE_PIXELS; i++) {
        const guint32 draw = g_rand_int(rng);
        const int point = sample->focus_points && i % FOCUS_EVERY == 0
                              ? sample->focus[draw % (guint32)sample->focus_points]
                              : (int)(draw % CANVAS_POINTS);
        const float grain = bell(rng, sample->noise);
        SamplePixel *pixel = &sample->pixels[i];

        *pixel = (SamplePixel){.x = canvas_x(point), .y = canvas_y(point)};
        for (int c = 0; c < 3 && i >= BLACK_PIXELS; c++) {
            const float noisy = sample->given.at[point][c] + grain + bell(rng, sample->noise / 2);
            pixel->in[c] = rg_clamp(noisy, 0, 1);
            pixel->wanted[c] = sample->wanted.at[point][c];
        }
        for (int c = 0; c < 3 && is_white_pixel(sample, i); c++)
            pixel->in[c] = pixel->wanted[c] = 1 - 3 * fabsf(grain);
    }
}

static void paint_thumbnail(RgThumbnail *thumbnail, const Canvas *canvas, float clutter, GRand *rng)
{
    /* Conversions to and from Y'CbCr and coding leave small errors, all over and in blocks. */
    const float error = uniform(rng, 0, 1.0f / 255);
    const Colour bias = {bell(rng, error), bell(rng, error), bell(rng, error)};
    /* The same picture is softer or sharper at another size, or between bars. */
    const float softness = with_probability(rng, 0.1f * clutter) ? uniform(rng, 0, 0.35f) : 0;
    const int step = with_probability(rng, 0.5f) ? 1 : RG_THUMB;
    Colour blocks[RG_THUMB];

    for (int i = 0; i < RG_THUMB; i++)
        blocks[i] = bias + (Colour){bell(rng, error), bell(rng, error / 2), bell(rng, error)};
    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const int next = cell / step % RG_THUMB < RG_THUMB - 1 ? cell + step : cell;
        const Colour own = canvas_cell(canvas, cell);
        const Colour mean = colour_clamp(own + (canvas_cell(canvas, next) - own) * softness +
                                         blocks[((unsigned)cell * 2654435761U >> 16) % RG_THUMB]);
        for (int c = 0; c < 3; c++)
            thumbnail->rgb[cell][c] = mean[c];
    }
}

void sample_finish(Sample *sample, float *features, bool cluttered, GRand *rng)
{
    const float clutter = cluttered ? 7 : 1;
    RgThumbnail thumbnail;

    paint_thumbnail(&thumbnail, &sample->given, clutter, rng);
    if (with_probability(rng, 0.04f * clutter))
        add_logo(&thumbnail, rng);
    if (with_probability(rng, 0.025f * clutter))
        add_subtitle(&thumbnail, rng);
    for (int cell = 0; cell < RG_THUMB_CELLS; cell++)
        rg_features(features + (ptrdiff_t)cell * RG_FEATURES, thumbnail.rgb[cell], cell);
    pick_pixels(sample, rng);
}
