/* Pictures that no camera took. All sizes are shares of the picture's sides. */
#include "scenes.h"

typedef struct {
    float left, top, right, bottom;
} Box;

/* The share of a row or a column of cells that lies between two edges. */
static float overlap(int cell, float from, float to)
{
    return rg_min(to * RG_THUMB, (float)cell + 1) - rg_max(from * RG_THUMB, (float)cell);
}

static void fill(Canvas *canvas, Box box, Colour colour, float cover)
{
    for (int y = MAX((int)(box.top * RG_THUMB), 0);
         y < RG_THUMB && overlap(y, box.top, box.bottom) > 0; y++) {
        for (int x = MAX((int)(box.left * RG_THUMB), 0);
             x < RG_THUMB && overlap(x, box.left, box.right) > 0; x++) {
            const float share =
                cover * overlap(y, box.top, box.bottom) * overlap(x, box.left, box.right);
            Colour *cell = &canvas->at[2L * (y * RG_THUMB + x)];
            cell[0] = colour_mix(cell[0], colour, share);
            cell[1] = colour_mix(cell[1], colour, share);
        }
    }
}

static Box any_box(float least, float most, GRand *rng)
{
    const float width = uniform(rng, least, most), height = uniform(rng, least, most);
    const float left = uniform(rng, 0, 1 - width), top = uniform(rng, 0, 1 - height);

    return (Box){left, top, left + width, top + height};
}

static Colour ink_for(Colour paper, GRand *rng)
{
    const Colour ink =
        grey(colour_luma(paper) > 0.5f ? uniform(rng, 0, 0.3f) : uniform(rng, 0.75f, 1));

    return with_probability(rng, 0.2f) ? colour_mix(ink, any_colour(rng), 0.7f) : ink;
}

/* Ragged lines. A cell is too coarse for letters, and sees only how much ink they have. */
static void write_text(Canvas *canvas, Box box, float pitch, Colour ink, bool highlighted,
                       GRand *rng)
{
    const Colour inks[] = {ink, colour_mix(ink, any_colour(rng), 0.7f),
                           colour_mix(ink, any_colour(rng), 0.7f)};
    const float weight = log_uniform(rng, 0.07f, 0.55f), height = pitch * uniform(rng, 0.4f, 0.75f);
    const float indent = highlighted ? 0.1f : 0, width = box.right - box.left;

    for (int line = 0; line < MAX((int)((box.bottom - box.top) / pitch), 1); line++) {
        const float top = box.top + (float)line * pitch,
                    end = box.left + width * uniform(rng, line ? 0 : 0.5f, 1);
        float left = box.left + width * uniform(rng, 0, indent);

        while (left < end) {
            const float word = height * uniform(rng, 0.3f, 2) + 0.01f;
            fill(canvas, (Box){left, top, left + word, top + height},
                 inks[highlighted ? g_rand_int_range(rng, 0, 3) : 0],
                 weight * uniform(rng, 0.6f, 1.4f));
            left += word + height * uniform(rng, 0, 0.3f);
        }
    }
}

static void inset(Canvas *canvas, Box box, const Canvas *picture)
{
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = (canvas_x(point) - box.left) / (box.right - box.left),
                    y = (canvas_y(point) - box.top) / (box.bottom - box.top);
        if (x >= 0 && x < 1 && y >= 0 && y < 1)
            canvas->at[point] =
                canvas_cell(picture, (int)(y * RG_THUMB) * RG_THUMB + (int)(x * RG_THUMB));
    }
}

static Colour any_paper(GRand *rng)
{
    const float kind = uniform(rng, 0, 1), tint = rg_max(uniform(rng, -0.1f, 0.25f), 0);

    if (kind < 0.28f)
        return colour_mix(grey(rg_min(uniform(rng, 0.88f, 1.1f), 1)), any_colour(rng), tint);
    if (kind < 0.6f)
        return colour_mix(grey(rg_max(uniform(rng, -0.03f, 0.22f), 0)), any_colour(rng), tint);
    return any_colour(rng) * rg_min(uniform(rng, 0.15f, 1.3f), 1);
}

static void draw_slide(Canvas *canvas, Colour paper, GRand *rng)
{
    const Colour accent = any_colour(rng), ink = ink_for(paper, rng);
    const float margin = uniform(rng, 0.03f, 0.15f), heading = uniform(rng, 0.1f, 0.25f);
    const bool banner = with_probability(rng, 0.5f);

    fill(canvas, (Box){0, 0, 1, heading}, accent, banner);
    write_text(canvas, (Box){margin, heading / 4, 0.9f, heading}, 0.7f * heading,
               banner ? ink_for(accent, rng) : ink, false, rng);
    write_text(canvas,
               (Box){margin, heading + 0.07f, uniform(rng, 0.4f, 0.95f), uniform(rng, 0.4f, 0.95f)},
               uniform(rng, 0.04f, 0.14f), ink, false, rng);
    for (int shapes = g_rand_int_range(rng, -3, 6); shapes > 0; shapes--)
        fill(canvas, any_box(0.04f, 0.4f, rng),
             with_probability(rng, 0.5f) ? accent : any_colour(rng), 1);
}

static void draw_program(Canvas *canvas, Colour paper, GRand *rng)
{
    const Colour ink = ink_for(paper, rng);
    const float side = rg_max(uniform(rng, -0.1f, 0.28f), 0), pitch = uniform(rng, 0.018f, 0.06f);
    const Box panels[] = {{0, 0, side, 1},
                          {0, 0, 1, uniform(rng, 0.02f, 0.1f)},
                          {0, uniform(rng, 0.9f, 0.98f), 1, 1},
                          any_box(0.2f, 0.7f, rng)};

    write_text(canvas, (Box){side + 0.02f, 0.05f, uniform(rng, 0.5f, 1), uniform(rng, 0.3f, 1)},
               pitch, ink, with_probability(rng, 0.7f), rng);
    for (gsize i = 0; i < G_N_ELEMENTS(panels); i++) {
        const Colour own =
            with_probability(rng, 0.2f) ? any_paper(rng) : colour_clamp(paper + bell(rng, 0.05f));
        if (with_probability(rng, 0.5f))
            continue;
        fill(canvas, panels[i], own, 1);
        write_text(canvas, panels[i], pitch, ink_for(own, rng), false, rng);
    }
}

/* Windows on a wallpaper, which is the picture or a gradient. */
static void draw_desktop(Canvas *canvas, const Canvas *picture, GRand *rng)
{
    const Colour from = any_paper(rng), to = any_paper(rng);
    const float slant = uniform(rng, 0, 1);
    const bool photo = with_probability(rng, 0.5f);

    for (int point = 0; point < CANVAS_POINTS; point++)
        canvas->at[point] =
            photo ? picture->at[point]
                  : colour_mix(from, to, rg_lerp(canvas_x(point), canvas_y(point), slant));
    for (int windows = g_rand_int_range(rng, 1, 3); windows > 0; windows--) {
        const Box box = any_box(0.45f, 0.9f, rng);
        const Colour paper = any_paper(rng);

        fill(canvas, box, paper, 1);
        write_text(canvas, (Box){box.left, box.top, box.right, uniform(rng, box.top, box.bottom)},
                   uniform(rng, 0.018f, 0.06f), ink_for(paper, rng), true, rng);
        fill(canvas, (Box){box.left, box.top, box.right, box.top + 0.04f}, any_paper(rng), 1);
    }
}

/* Bands of bars, steps, ramps and patches. */
static void draw_chart(Canvas *canvas, GRand *rng)
{
    const float level = with_probability(rng, 0.6f) ? 0.75f : 1,
                gap = rg_max(uniform(rng, -0.5f, 0.25f), 0);
    float top = with_probability(rng, 0.7f) ? 0 : uniform(rng, 0, 0.2f);

    while (top < 1) {
        const int kind = g_rand_int_range(rng, 0, 5),
                  count = kind == 4 ? RG_THUMB : g_rand_int_range(rng, 3, 13);
        const float height = log_uniform(rng, 0.08f, 1.2f), width = 1 / (float)count;
        const Colour from = with_probability(rng, 0.6f) ? grey(0) : any_colour(rng),
                     to = with_probability(rng, 0.6f) ? grey(1) : any_colour(rng);

        for (int i = 0; i < count; i++) {
            const int bits = kind ? g_rand_int_range(rng, 0, 8) : 7 - i % 8;
            const Colour primary =
                (Colour){(float)(bits >> 1 & 1), (float)(bits >> 2), (float)(bits & 1)} * level;
            const float left = (float)i * width, margin = kind == 4 ? 0 : gap;
            fill(canvas, (Box){left, top, left + width * (1 - margin), top + height * (1 - margin)},
                 kind < 2    ? primary
                 : kind == 2 ? any_colour(rng)
                             : colour_mix(from, to, left / (1 - width)),
                 1);
        }
        top += height;
    }
}

void scene_as_graphic(Scene *scene, GRand *rng)
{
    Canvas *canvas = scene->canvas;
    const Canvas picture = *canvas;
    const Colour paper = any_paper(rng),
                 below = colour_mix(paper, any_colour(rng), rg_max(uniform(rng, -2, 0.6f), 0));
    const float kind = uniform(rng, 0, 1);

    for (int point = 0; point < CANVAS_POINTS; point++)
        canvas->at[point] = colour_mix(paper, below, canvas_y(point));
    if (kind < 0.34f)
        draw_slide(canvas, paper, rng);
    else if (kind < 0.72f)
        draw_program(canvas, paper, rng);
    else if (kind < 0.85f)
        draw_desktop(canvas, &picture, rng);
    else
        draw_chart(canvas, rng);
    if (with_probability(rng, 0.25f))
        inset(canvas, any_box(0.15f, 0.55f, rng), &picture);
}

void canvas_add_caption(Canvas *canvas, GRand *rng)
{
    const Colour paper = any_paper(rng);
    const float half = uniform(rng, 0.12f, 0.48f), top = uniform(rng, 0, 0.88f);
    const Box box = {0.5f - half, top, 0.5f + half, top + uniform(rng, 0.06f, 0.18f)};

    fill(canvas, box, paper, rg_min(uniform(rng, -0.3f, 3), 1) * 0.5f + 0.5f);
    write_text(canvas, box, 0.07f, ink_for(paper, rng), false, rng);
    if (with_probability(rng, 0.4f))
        fill(canvas, any_box(0.06f, 0.2f, rng), any_colour(rng), 1);
}
