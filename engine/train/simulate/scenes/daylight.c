#include "../camera.h"
#include "scenes.h"

float scene_add_sky(Scene *scene, const Sky *sky, GRand *rng)
{
    const float horizon = uniform(rng, 0.15f, 0.7f), tilt = bell(rng, 0.12f);
    const float hills = uniform(rng, 0, 0.3f), ragged = uniform(rng, 0.05f, 0.8f);
    Mask skyline, clouds;

    mask_of_noise(skyline, g_rand_int_range(rng, 2, 10), 1, rng);
    mask_of_noise(clouds, g_rand_int_range(rng, 3, 10), g_rand_int_range(rng, 6, 24), rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour own = scene->canvas->at[point];
        const float y = canvas_y(point);
        const float line = horizon + tilt * (canvas_x(point) - 0.5f) + hills * skyline[point] +
                           ragged * (colour_luma(own) - 0.5f);
        const float open =
            rg_smoothstep(line - y, -0.01f, 0.01f) * (1 - scene_person(scene, point));
        const Colour clear = colour_mix(sky->zenith, sky->horizon, rg_min(y / horizon, 1));
        const float cloud = rg_smoothstep(clouds[point] + 2 * sky->cover - 1, -0.4f, 0.6f);

        scene->canvas->at[point] =
            colour_mix(own, colour_clamp(colour_mix(clear, sky->cloud, cloud)), open);
        scene->daylit[point] = rg_max(scene->daylit[point], open);
    }
    return horizon;
}

void scene_add_day_sky(Scene *scene, GRand *rng)
{
    const float depth = uniform(rng, 0.05f, 0.8f), green = uniform(rng, 0.35f, 0.62f);
    const Colour zenith = (Colour){1 - depth, 1 - green * depth, 1} * uniform(rng, 0.65f, 1);
    const Sky sky = {zenith,
                     colour_mix(zenith, (Colour){0.87f, 0.91f, 0.96f}, uniform(rng, 0.2f, 1)),
                     (Colour){0.97f, 0.98f, 1} * uniform(rng, 0.7f, 1.05f), uniform(rng, -0.2f, 1)};

    scene_add_sky(scene, &sky, rng);
}

static void add_window(Scene *scene, const Canvas *room, const Canvas *view, float size, GRand *rng)
{
    const float half_width = size * log_uniform(rng, 0.1f, 0.48f),
                half_height = uniform(rng, 0.15f, 0.48f);
    const float centre_x = uniform(rng, 0.1f, 0.9f), centre_y = uniform(rng, 0.15f, 0.55f);
    const float skew = bell(rng, 0.15f),
                arch = with_probability(rng, 0.2f) ? uniform(rng, 0.3f, 1) : 0;
    const float panes[2] = {(float)g_rand_int_range(rng, 1, 4), (float)g_rand_int_range(rng, 1, 5)};
    const float bar = uniform(rng, 0, 0.25f);
    /* The room's darker things stand before the window. With straight edges alone, a network
     * learns to spot the pasting, and misses real windows. */
    const float behind = with_probability(rng, 0.65f) ? uniform(rng, 0.1f, 0.45f) : -1;

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = (canvas_x(point) - centre_x) / half_width;
        const float y = (canvas_y(point) - centre_y) / half_height + skew * x;
        if (fabsf(x) > 1 || y > 1 || y < arch * x * x - 1)
            continue;
        const float across = (x + 1) / 2 * panes[0], down = (y + 1) / 2 * panes[1];
        if (across - (float)(int)across < bar || down - (float)(int)down < bar)
            continue;
        const float luma = colour_luma(canvas_cell(room, point / 2));
        const float open =
            (1 - scene_person(scene, point)) * rg_smoothstep(luma - behind, -0.06f, 0.06f);
        scene->canvas->at[point] = colour_mix(scene->canvas->at[point], view->at[point], open);
        scene->daylit[point] = rg_lerp(scene->daylit[point], 1, open);
    }
}

void scene_add_windows(Scene *scene, GRand *rng)
{
    const int windows = g_rand_int_range(rng, 1, 4);
    const Canvas room = *scene->canvas;
    Canvas view;
    Scene outside = {&view};
    Adjustment glare = {.shoulder = uniform(rng, 0, 0.7f)};

    scene_crop(&outside, any_photo(scene->photos, rng), 1, rng);
    if (with_probability(rng, 0.45f))
        scene_add_day_sky(&outside, rng);
    add_to_all(glare.stops,
               with_probability(rng, 0.6f) ? uniform(rng, -0.2f, 1) : uniform(rng, 1, 5));
    canvas_adjust(&view, &glare);
    for (int i = 0; i < windows; i++)
        add_window(scene, &room, &view, windows > 1 ? 0.6f : 1, rng);
}

void canvas_veil(Canvas *canvas, const Mask depth, float density, Colour air)
{
    const Camera plain = {0};

    camera_undo(&plain, canvas, 1);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float thickness = density * depth[point];
        canvas->at[point] = colour_mix(canvas->at[point], air, thickness / (1 + thickness));
    }
    camera_shoot(&plain, canvas, grey(1));
}

void scene_with_far_hills(Scene *scene, GRand *rng)
{
    const float ridge = uniform(rng, 0.3f, 0.7f), tilt = bell(rng, 0.3f);
    const Colour air = light_colour(uniform(rng, -0.9f, -0.1f), 0) * uniform(rng, 0.3f, 0.7f);
    Mask depth;

    mask_of_noise(depth, 4, 2, rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float line = ridge + tilt * (canvas_x(point) - 0.5f) + 0.1f * depth[point];
        depth[point] =
            rg_smoothstep(line - canvas_y(point), -0.02f, 0.06f) * (1 - scene_person(scene, point));
    }
    canvas_veil(scene->canvas, depth, log_uniform(rng, 0.15f, 0.7f), air);
}
