#include "scenes.h"

void scene_with_lights(Canvas *canvas, GRand *rng)
{
    /* Only the brightest few points stay lit, but those are as bright as by day. */
    const CanvasLevels levels = canvas_levels(canvas);
    const float top = rg_max(levels.brightest, 0.1f), ambient = log_uniform(rng, 0.01f, 0.2f);
    const float lights = log_uniform(rng, 0.002f, 0.04f);
    const float glow_from = with_probability(rng, 0.5f) ? top * uniform(rng, 0.7f, 0.98f) : 2;
    const float band = uniform(rng, 0.2f, 0.8f), depth = uniform(rng, 0.15f, 0.6f);
    float tint[3] = {1, 1, 1};

    add_tint(tint, 0.15f, rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        Colour colour = canvas->at[point];
        const float luma = colour_luma(colour);
        colour *= ambient * luma + rg_smoothstep(luma, glow_from, glow_from + 0.15f);
        if (fabsf(canvas_y(point) - band) < depth && with_probability(rng, 4 * lights * luma))
            colour += log_uniform(rng, 0.05f, 1);
        canvas->at[point] = colour_clamp(colour * (Colour){tint[0], tint[1], tint[2]});
    }
}

void scene_in_high_key(Canvas *canvas, GRand *rng)
{
    Adjustment bright = {.shoulder = uniform(rng, 0.6f, 1),
                         .saturation = uniform(rng, -0.3f, 0.3f)};

    add_to_all(bright.stops, uniform(rng, 0.7f, 2.5f));
    add_to_all(bright.contrast, uniform(rng, 0, 0.6f));
    add_to_all(bright.white, uniform(rng, -0.08f, 0));
    canvas_adjust(canvas, &bright);
}

void scene_with_backdrop(Canvas *canvas, GRand *rng)
{
    const float centre_x = uniform(rng, 0.2f, 0.8f), centre_y = uniform(rng, 0.1f, 1);
    const float width = log_uniform(rng, 0.2f, 1.5f), height = uniform(rng, 0.25f, 0.6f);
    const float level =
        with_probability(rng, 0.65f) ? uniform(rng, 0.7f, 1.02f) : uniform(rng, 0.05f, 0.7f);
    const float slope_x = bell(rng, 0.08f), slope_y = bell(rng, 0.08f),
                showing = uniform(rng, 0, 0.2f);
    float tint[3] = {1, 1, 1};

    add_tint(tint, with_probability(rng, 0.8f) ? 0.015f : 0.08f, rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = canvas_x(point) - centre_x, y = canvas_y(point) - centre_y;
        const Colour own = canvas->at[point];
        const float luma = colour_luma(own),
                    shade = 1 + slope_x * x + slope_y * y + showing * (luma - 0.6f);
        const float far =
            x * x / (width * width) + y * y / (height * height) + 0.8f * (luma - 0.5f);
        const Colour backdrop = (Colour){tint[0], tint[1], tint[2]} * level * shade;
        canvas->at[point] = colour_clamp(own + (backdrop - own) * rg_smoothstep(far, 0.95f, 1.05f));
    }
}

void scene_under_sky(Canvas *canvas, GRand *rng)
{
    const float horizon = uniform(rng, 0.2f, 0.65f), tilt = bell(rng, 0.15f),
                ragged = uniform(rng, 0.1f, 0.8f);
    const float blue = uniform(rng, 0.65f, 1), depth = uniform(rng, 0.1f, 0.75f),
                green = uniform(rng, 0.35f, 0.6f);
    const float haze = uniform(rng, 0.2f, 0.9f);
    const Colour zenith = (Colour){1 - depth, 1 - green * depth, 1} * blue,
                 low = {0.85f, 0.9f, 0.95f};

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour own = canvas->at[point];
        const float y = canvas_y(point), line = horizon + tilt * (canvas_x(point) - 0.5f) +
                                                ragged * (colour_luma(own) - 0.5f);
        const Colour sky = zenith + (low - zenith) * (haze * rg_min(y / horizon, 1));
        canvas->at[point] = sky + (own - sky) * rg_smoothstep(y - line, -0.01f, 0.01f);
    }
}

void scene_made_plain(Canvas *canvas, GRand *rng)
{
    const float middle = uniform(rng, 0.2f, 0.75f), spread = log_uniform(rng, 0.03f, 0.4f);
    Adjustment plain = {.saturation = uniform(rng, -1, -0.3f)};

    add_to_all(plain.black, middle - spread * middle * 2);
    add_to_all(plain.white, middle + spread * (1 - middle) * 2 - 1);
    for (int c = 0; c < 3; c++) {
        const float tint = bell(rng, 0.025f * middle);
        plain.black[c] += tint;
        plain.white[c] += tint;
    }
    canvas_adjust(canvas, &plain);
}
