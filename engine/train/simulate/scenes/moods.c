/* What sets these apart from underexposure is that something in each is exposed well: the lit
 * streets, the floodlit wall, the face in the flash, the sky. */
#include "../camera.h"
#include "scenes.h"

static const Camera plain;

/* Mostly sodium and filament, and now and then a discharge lamp or a coloured one. */
static Colour lamp_colour(GRand *rng)
{
    const float kind = uniform(rng, 0, 1);

    if (kind < 0.72f)
        return light_colour(uniform(rng, 1, 3), bell(rng, 0.1f));
    return kind < 0.86f ? light_colour(bell(rng, 0.5f), bell(rng, 0.15f))
                        : light_colour(bell(rng, 1.5f), bell(rng, 0.8f));
}

static void add_night_sky(Scene *scene, Colour lamps, GRand *rng)
{
    const Colour dusk = {0.25f, 0.5f, 1},
                 glow = {sqrtf(lamps[0]), sqrtf(lamps[1]), sqrtf(lamps[2])};
    const Colour zenith =
        colour_mix(grey(0.8f), with_probability(rng, 0.5f) ? dusk : glow, uniform(rng, 0, 1)) *
        log_uniform(rng, 0.005f, 0.25f);
    const Sky sky = {zenith, zenith * uniform(rng, 1, 2) + glow * uniform(rng, 0, 0.12f),
                     zenith * 1.4f, uniform(rng, -1, 0.6f)};

    scene_add_sky(scene, &sky, rng);
}

/* Windows and street lamps. A cell of the thumbnail holds many, so most are far from white. */
static void add_points_of_light(Canvas *light, const Mask district, Colour lamps, GRand *rng)
{
    const float density = log_uniform(rng, 0.04f, 0.8f), strength = log_uniform(rng, 0.4f, 2);
    const Colour others = lamp_colour(rng);

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float chance = density * rg_smoothstep(district[point], -0.5f, 0.7f);
        const float draw = uniform(rng, 0, 1) / (chance + RG_TINY);
        if (draw < 1)
            light->at[point] +=
                (point % 3 ? lamps : others) * (strength * draw * draw * draw * draw);
    }
}

void scene_by_night(Scene *scene, GRand *rng)
{
    Canvas *canvas = scene->canvas;
    const Colour lamps = lamp_colour(rng),
                 ambient = colour_mix(grey(1), lamps, uniform(rng, 0, 1)) *
                           log_uniform(rng, 0.004f, 0.1f);
    const bool city = with_probability(rng, 0.5f);
    const float flood = city ? log_uniform(rng, 0.1f, 1.5f) : uniform(rng, 1.2f, 3.5f);
    const float reach = uniform(rng, -0.35f, 0.4f), fading = uniform(rng, 0.3f, 0.9f);
    Mask lit;

    mask_of_noise(lit, g_rand_int_range(rng, 2, 8), g_rand_int_range(rng, 2, 12), rng);
    camera_undo(&plain, canvas, 2);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float luma = colour_luma(canvas->at[point]);
        const float x = canvas_x(point) - 0.5f, y = canvas_y(point) - 0.55f;
        const Colour albedo = colour_mix(canvas->at[point], grey(luma), fading);

        lit[point] += reach + luma - 2 * (x * x + y * y);
        canvas->at[point] =
            albedo * (ambient + lamps * (flood * rg_smoothstep(lit[point], 0.1f, 0.7f)));
    }
    if (city)
        add_points_of_light(canvas, lit, lamps, rng);
    camera_shoot(&plain, canvas, grey(1));
    if (with_probability(rng, 0.7f))
        add_night_sky(scene, lamps, rng);
}

void scene_by_flash(Scene *scene, GRand *rng)
{
    const Colour far =
        colour_mix(grey(1), lamp_colour(rng), uniform(rng, 0, 1)) * log_uniform(rng, 0.008f, 0.25f);
    const Colour near = light_colour(bell(rng, 0.15f), 0) * uniform(rng, 0.8f, 1.5f);

    camera_undo(&plain, scene->canvas, 1);
    for (int point = 0; point < CANVAS_POINTS; point++)
        scene->canvas->at[point] *= colour_mix(far, near, scene_person(scene, point));
    camera_shoot(&plain, scene->canvas, grey(1));
}

void scene_by_lamplight(Scene *scene, GRand *rng)
{
    const Colour lamp = light_colour(uniform(rng, 1, 3.2f), 0);
    const float centre_x = uniform(rng, 0.2f, 0.8f), centre_y = uniform(rng, 0.25f, 0.75f);
    const float shade = uniform(rng, 0.03f, 0.1f), pool = uniform(rng, 0.12f, 0.36f);
    const float strength = log_uniform(rng, 0.5f, 3), tall = uniform(rng, 0.25f, 1),
                fading = uniform(rng, 0.3f, 1);

    camera_undo(&plain, scene->canvas, 1);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = canvas_x(point) - centre_x, y = canvas_y(point) - centre_y;
        const float far = x * x + tall * y * y, fall = pool * pool / (pool * pool + far);
        const Colour albedo = colour_mix(scene->canvas->at[point],
                                         grey(colour_luma(scene->canvas->at[point])), fading);

        scene->canvas->at[point] = lamp * (albedo * (strength * fall * fall) +
                                           8 * (1 - rg_smoothstep(far / (shade * shade), 0.3f, 1)));
    }
    camera_shoot(&plain, scene->canvas, grey(1));
}

void scene_at_sunset(Scene *scene, GRand *rng)
{
    const float green = uniform(rng, 0.38f, 0.9f), level = uniform(rng, 0.8f, 1.08f);
    const Colour glow = (Colour){1, green, green * uniform(rng, 0.1f, 0.85f)} * level;
    const Colour blue =
        (Colour){uniform(rng, 0.35f, 1), uniform(rng, 0.55f, 0.9f), 1} * uniform(rng, 0.35f, 0.9f);
    const Colour rose =
        (Colour){1, uniform(rng, 0.4f, 0.8f), uniform(rng, 0.3f, 0.7f)} * uniform(rng, 0.4f, 1);
    const Sky sky = {colour_mix(blue, glow * 0.8f, rg_max(uniform(rng, -1, 1), 0)), glow, rose,
                     uniform(rng, 0, 0.7f)};
    const Colour dusk = light_colour(uniform(rng, -0.3f, 1.2f), uniform(rng, -0.2f, 0)) *
                        log_uniform(rng, 0.07f, 0.9f);
    const float water = with_probability(rng, 0.35f) ? uniform(rng, 0.3f, 0.9f) : 0;

    camera_undo(&plain, scene->canvas, 1);
    camera_shoot(&plain, scene->canvas, dusk);
    const int shore = (int)(scene_add_sky(scene, &sky, rng) * RG_THUMB);
    for (int point = shore * 2 * RG_THUMB; point < CANVAS_POINTS; point++) {
        const int mirrored =
            MAX(2 * shore - point / (2 * RG_THUMB), 0) * 2 * RG_THUMB + point % (2 * RG_THUMB);
        scene->canvas->at[point] =
            colour_mix(scene->canvas->at[point], scene->canvas->at[mirrored] * 0.75f, water);
    }
}
