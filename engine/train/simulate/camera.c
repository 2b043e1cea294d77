#include "camera.h"

enum { STEPS = 128 };

#define NEARLY_WHITE 0.86f, 1.0f /* the luma across which a point may have been clipped */

typedef float Table[STEPS + 2];

static inline Colour look_up(const Table table, Colour colour)
{
    const Colour place = colour_clamp(colour) * STEPS;
    const int step[3] = {(int)place[0], (int)place[1], (int)place[2]};
    const Colour from = {table[step[0]], table[step[1]], table[step[2]]};
    const Colour to = {table[step[0] + 1], table[step[1] + 1], table[step[2] + 1]};

    return from + (to - from) * (place - (Colour){(float)step[0], (float)step[1], (float)step[2]});
}

Camera camera_pick(GRand *rng)
{
    const float styling = with_probability(rng, 0.4f) ? 0 : uniform(rng, 0, 1);

    return (Camera){0.35f * styling * uniform(rng, 0, 1), 3 * styling, uniform(rng, 0, 0.45f)};
}

void camera_undo(const Camera *camera, Canvas *canvas, float burnt)
{
    Table table;

    for (int step = 0; step < STEPS + 2; step++) {
        const float shown = srgb_to_light(rg_min((float)step / STEPS, 1));
        table[step] =
            powf(shown / (1 + camera->shoulder * (1 - shown)), 1 / (1 + camera->contrast));
    }
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float white = rg_smoothstep(colour_luma(canvas->at[point]), NEARLY_WHITE);
        canvas->at[point] = look_up(table, canvas->at[point]) * rg_lerp(1, burnt, white * white);
    }
}

void camera_shoot(const Camera *camera, Canvas *canvas, Colour gain)
{
    const float overlap = camera->overlap, purity = 1 / (1 - overlap);
    Table table; /* over the square root of the light, which spreads the shadows out */

    for (int step = 0; step < STEPS + 2; step++) {
        const float light = powf(rg_min((float)step / STEPS, 1), 2 * (1 + camera->contrast));
        table[step] =
            srgb_from_light(light * (1 + camera->shoulder) / (1 + camera->shoulder * light));
    }
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour light = canvas->at[point];
        const Colour raw = colour_clamp((light + (colour_luma(light) - light) * overlap) * gain);
        const Colour rgb = colour_clamp((raw - overlap * colour_luma(raw)) * purity);
        canvas->at[point] = look_up(table, (Colour){sqrtf(rgb[0]), sqrtf(rgb[1]), sqrtf(rgb[2])});
    }
}

Colour light_colour(float warmth, float green)
{
    const Colour colour = {exp2f(0.65f * warmth), exp2f(green), exp2f(-1.05f * warmth)};
    return colour / colour_luma(colour);
}
