#include "faults.h"

#include "camera.h"
#include "retouch.h"

/* Turns the picture into light, and returns the camera that turns it back. */
static Camera enter_scene(Canvas *canvas, GRand *rng)
{
    const Camera camera = camera_pick(rng);

    camera_undo(&camera, canvas, with_probability(rng, 0.35f) ? 1 : log_uniform(rng, 1, 16));
    return camera;
}

/* Automatic white balance is never quite right. */
static Colour exposure(float stops, float colour_error, GRand *rng)
{
    return light_colour(bell(rng, colour_error), bell(rng, colour_error / 3)) * exp2f(stops);
}

/* What has burnt out holds no detail to bring back, and turned grey it is ugly. */
static void keep_burnt_white(const Canvas *given, Canvas *wanted)
{
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour own = given->at[point];
        const float burnt = rg_smoothstep(rg_min(rg_min(own[0], own[1]), own[2]), 0.86f, 1);
        wanted->at[point] = colour_mix(wanted->at[point], grey(1), burnt * burnt);
    }
}

/* Multiplies the light by `shade` where the mask is 0, and by `glare` where it is 1. */
static void relight(Canvas *light, const Mask mask, Colour shade, Colour glare)
{
    for (int point = 0; point < CANVAS_POINTS; point++)
        light->at[point] *= colour_mix(shade, glare, mask[point]);
}

/* The scene's own bright parts, gathered into regions as sunlight or a lamp would leave them. */
static void find_lit_parts(Mask lit, const Canvas *picture, float share, GRand *rng)
{
    const CanvasLevels levels = canvas_levels(picture);
    const float edge = colour_luma(levels.mean) + levels.spread * (1.7f - 3.4f * share);
    const float drift = uniform(rng, 0.05f, 0.35f), upwards = uniform(rng, -0.1f, 0.6f);

    mask_of_noise(lit, g_rand_int_range(rng, 2, 6), g_rand_int_range(rng, 2, 6), rng);
    for (int point = 0; point < CANVAS_POINTS; point++)
        lit[point] =
            rg_smoothstep(colour_luma(canvas_cell(picture, point / 2)) + drift * lit[point] +
                              upwards * (0.5f - canvas_y(point)) - edge,
                          -0.08f, 0.14f);
}

/* Stray light in the lens lifts the shadows. */
static void add_flare(Canvas *light, GRand *rng)
{
    const float veil = with_probability(rng, 0.5f) ? 0 : log_uniform(rng, 0.0005f, 0.012f);

    for (int point = 0; point < CANVAS_POINTS; point++)
        light->at[point] += veil;
}

void underexpose(Canvas *given, Scene *scene, GRand *rng)
{
    const float stops =
        with_probability(rng, 0.5f) ? uniform(rng, -3.5f, -1.55f) : uniform(rng, -7.5f, -3);
    Adjustment coding = {0};
    Mask lit;

    if (with_probability(rng, 0.18f)) { /* dimmed after it was encoded */
        add_to_all(coding.white, log_uniform(rng, 0.12f, 0.6f) - 1);
        canvas_adjust(given, &coding);
        return;
    }
    const Camera camera = enter_scene(given, rng);
    if (with_probability(rng, 0.25f)) { /* a lamp or a window that is too weak for the room */
        find_lit_parts(lit, scene->canvas, uniform(rng, -0.15f, 0.1f), rng);
        relight(given, lit, grey(1), exposure(uniform(rng, 0.3f, 0.9f) * -stops, 0.4f, rng));
    }
    const float warmth = with_probability(rng, 0.25f) ? uniform(rng, 0, 0.8f) : 0;
    const float green = with_probability(rng, 0.25f) ? uniform(rng, 0, 0.5f) : 0; /* of tubes */
    camera_shoot(&camera, given, exposure(stops, 0.16f, rng) * light_colour(warmth, green));
    /* In the dark an error of a level in the sensor's black is a cast, most often a green one. */
    add_to_all(coding.black, bell(rng, 0.003f));
    for (int c = 0; c < 3; c++)
        coding.black[c] += bell(rng, 0.0015f);
    coding.black[1] += with_probability(rng, 0.5f) ? uniform(rng, 0, 0.006f) : 0;
    add_to_all(coding.gamma, uniform(rng, -0.05f, 0.2f));
    coding.saturation = uniform(rng, -0.1f, 0.35f);
    canvas_adjust(given, &coding);
}

void overexpose(Canvas *given, Scene *scene, GRand *rng)
{
    const Camera camera = enter_scene(given, rng);

    if (with_probability(rng, 0.3f))
        add_flare(given, rng);
    camera_shoot(&camera, given,
                 exposure(uniform(rng, 1.1f, 2.9f) + 0.3f * camera.shoulder, 0.08f, rng));
    /* Mending all of it would take a curve so steep that it makes colours of faint tints. */
    for (int point = 0; point < CANVAS_POINTS; point++)
        scene->canvas->at[point] =
            colour_mix(scene->canvas->at[point], given->at[point],
                       0.1f + 0.55f * rg_smoothstep(colour_luma(given->at[point]), 0.7f, 1));
    keep_burnt_white(given, scene->canvas);
}

void misjudge_colour(Canvas *given, Scene *scene, GRand *rng)
{
    const Camera camera = enter_scene(given, rng);
    const float kind = uniform(rng, 0, 1), strength = log_uniform(rng, 0.45f, 2.3f);
    const Colour cast =
        kind < 0.48f   ? light_colour(strength, bell(rng, 0.15f))
        : kind < 0.76f ? light_colour(-0.75f * strength, bell(rng, 0.15f))
                       : light_colour(bell(rng, 0.35f), strength * (kind < 0.91f ? 0.5f : -0.5f));

    camera_shoot(&camera, given,
                 cast * exp2f(with_probability(rng, 0.45f) ? uniform(rng, -1.6f, 0)
                                                           : bell(rng, 0.2f) - 0.15f));
    keep_burnt_white(given, scene->canvas);
}

void backlight_person(Canvas *given, Scene *scene, GRand *rng)
{
    const Camera camera = enter_scene(given, rng);
    const float stops = uniform(rng, -4, -1.3f), side = bell(rng, 0.6f);
    const Colour shade = exposure(stops, 0.15f, rng),
                 glare = exposure(uniform(rng, -0.1f, 1.7f), 0.05f, rng);
    /* What shades a person often shades the room or the ground too, and leaves only the windows and
     * the scene's own bright parts in the light. */
    const Colour near =
        with_probability(rng, 0.27f) ? shade * exp2f(uniform(rng, 0, -0.6f * stops)) : glare;
    /* The light from behind may catch one edge of the person. */
    const int rim = with_probability(rng, 0.35f) ? g_rand_int_range(rng, -2, 3) : 0;
    Mask lit;

    find_lit_parts(lit, scene->canvas, uniform(rng, 0.05f, 0.7f), rng);
    for (int point = 0; point < CANVAS_POINTS; point++)
        given->at[point] *= colour_mix(
            colour_mix(near, glare, rg_max(lit[point], scene->daylit[point])),
            shade * (1 + side * (canvas_x(point) - 0.5f)),
            rg_min(scene_person(scene, point), scene_person_beside(scene, point, rim, 0)));
    add_flare(given, rng);
    camera_shoot(&camera, given, grey(1));
    keep_burnt_white(given, scene->canvas);
}

void shade_all_but_daylight(Canvas *given, Scene *scene, GRand *rng)
{
    const float stops = uniform(rng, -6.2f, -2.6f);
    const Colour glare =
        exposure(with_probability(rng, 0.75f) ? bell(rng, 0.3f) : uniform(rng, -2, 0), 0.04f, rng);
    const Camera camera = enter_scene(given, rng);

    /* Indoors the light has come off walls and floors, and is mostly warmer than the day. */
    relight(given, scene->daylit,
            exposure(stops, 0.3f, rng) * light_colour(uniform(rng, 0, 0.5f), 0), glare);
    camera_shoot(&camera, given, grey(1));
    keep_burnt_white(given, scene->canvas);
}

void light_unevenly(Canvas *given, Scene *scene, GRand *rng)
{
    const float kind = uniform(rng, 0, 1),
                angle = with_probability(rng, 0.5f) ? bell(rng, 0.2f) : uniform(rng, -RG_PI, RG_PI);
    const float across = sinf(angle), down = cosf(angle), line = bell(rng, 0.13f),
                soft = uniform(rng, 0.08f, 0.6f);
    Mask lit;

    if (kind < 0.1f) {
        canvas_vignette(given, uniform(rng, 0.25f, 0.55f), rng);
        return;
    }
    if (kind < 0.7f)
        find_lit_parts(lit, given, uniform(rng, 0.1f, 0.5f), rng);
    else
        for (int point = 0; point < CANVAS_POINTS; point++)
            lit[point] = rg_smoothstep(line - (canvas_x(point) - 0.5f) * across -
                                           (canvas_y(point) - 0.5f) * down,
                                       -soft / 2, soft);
    const Camera camera = enter_scene(given, rng);
    relight(given, lit, exposure(uniform(rng, -4.8f, -2.5f), 0.12f, rng),
            grey(uniform(rng, 0.8f, 1.4f)));
    camera_shoot(&camera, given, grey(1));
    keep_burnt_white(given, scene->canvas);
}

void add_haze(Canvas *given, Scene *scene, GRand *rng)
{
    const float density = log_uniform(rng, 0.25f, 3), rise = uniform(rng, 0, 6),
                patchy = uniform(rng, 0, 0.5f);
    const Colour air = light_colour(bell(rng, 0.36f), bell(rng, 0.03f)) * uniform(rng, 0.3f, 0.85f);
    const float nearby =
        uniform(rng, -1.8f, -0.3f); /* below this, something stands before the haze */
    Mask depth;

    mask_of_noise(depth, 4, 4, rng);
    for (int point = 0; point < CANVAS_POINTS; point++)
        depth[point] = 2 * rg_sigmoid(rise * (0.6f - canvas_y(point) + 0.2f * depth[point])) *
                       (1 + patchy * depth[point]) *
                       rg_smoothstep(depth[point] - nearby, -0.1f, 0.1f);
    canvas_veil(given, depth, density, air);
    /* Taking all of a thick fog away would leave little but noise. */
    canvas_veil(scene->canvas, depth, 0.004f * density * density, air);
}

/* A cheap webcam under fluorescent light. Screens and lamps in the picture have their own light, so
 * the cast may spare white. */
static void as_webcam(Adjustment *fault, GRand *rng)
{
    const float cast = uniform(rng, 0.1f, 0.5f), spared = uniform(rng, 0, 1);
    const float lacking[3] = {cast, 0, cast * uniform(rng, 0, 0.6f)};

    add_to_all(fault->black, uniform(rng, 0.08f, 0.22f));
    add_to_all(fault->white, uniform(rng, -0.2f, 0));
    add_to_all(fault->gamma, bell(rng, 0.2f) - 0.05f);
    for (int c = 0; c < 3; c++) {
        fault->stops[c] -= lacking[c] * (1 - spared);
        fault->gamma[c] += 0.3f * lacking[c] * spared;
        fault->black[c] -= 0.1f * lacking[c] * spared;
    }
}

/* Faults that arise after the sensor: in a camera's processing, or on a shelf. */
void wash_out(Canvas *given, G_GNUC_UNUSED Scene *scene, GRand *rng)
{
    const float kind = uniform(rng, 0, 1);
    Adjustment fault = {.saturation = uniform(rng, -0.35f, 0.05f)};

    if (kind < 0.42f) {
        as_webcam(&fault, rng);
    } else if (kind < 0.66f) { /* the wrong transfer function */
        add_to_all(fault.gamma, uniform(rng, 0.45f, 0.95f));
        fault.saturation /= 2;
    } else if (kind < 0.73f) { /* a range that was squeezed twice or more */
        add_to_all(fault.black, uniform(rng, 0.06f, 0.2f));
        add_to_all(fault.white, uniform(rng, -0.25f, -0.08f));
    } else { /* dyes that have faded, each at its own pace */
        static const float most_lost[3] = {0.48f, 0.25f, 0.33f}; /* cyan goes first */
        for (int c = 0; c < 3; c++) {
            fault.black[c] = uniform(rng, 0.08f, most_lost[c]);
            fault.white[c] = uniform(rng, -0.2f, 0);
            fault.gamma[c] = bell(rng, 0.1f);
        }
    }
    add_tint(fault.stops, 0.04f, rng);
    canvas_adjust(given, &fault);
}

/* A log profile, as cinema cameras and drones have: a raised black, equal steps for equal stops
 * above the toe, room above white, and a gamut so wide that it looks pale. */
void record_as_log(Canvas *given, G_GNUC_UNUSED Scene *scene, GRand *rng)
{
    const float black = uniform(rng, 0.06f, 0.16f), white = uniform(rng, 0.58f, 0.9f);
    const float toe = log_uniform(rng, 0.008f, 0.08f), paleness = uniform(rng, 0.2f, 0.55f);
    const float step = (white - black) / logf(1 + 1 / toe);

    enter_scene(given, rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        Colour light = colour_mix(given->at[point], grey(colour_luma(given->at[point])), paleness);
        for (int c = 0; c < 3; c++)
            light[c] = black + step * logf(1 + light[c] / toe);
        given->at[point] = colour_clamp(light);
    }
}

/* A camera's plain rendering: dim, flat and pale, with no foot to its curve. The target is what a
 * retoucher would make of the same tones in neutral light. */
void leave_undeveloped(Canvas *given, Scene *scene, GRand *rng)
{
    Adjustment fault = {.saturation = uniform(rng, -0.2f, -0.025f), .shoulder = uniform(rng, 0, 1)};

    if (with_probability(rng, 0.27f)) { /* with highlights that still reach white */
        add_to_all(fault.stops, uniform(rng, -0.4f, 0.3f));
        add_to_all(fault.gamma, uniform(rng, 0.25f, 0.55f));
    } else {
        add_to_all(fault.stops, -1.0f + bell(rng, 0.45f));
    }
    add_to_all(fault.contrast, uniform(rng, -0.6f, -0.1f));
    add_to_all(fault.gamma, 0.03f + bell(rng, 0.07f));
    add_to_all(fault.black, uniform(rng, 0.02f, 0.09f));
    canvas_adjust(scene->canvas, &fault);
    canvas_develop(scene->canvas);

    fault.saturation *= 2;
    add_tint(fault.stops, 0.17f, rng);
    canvas_adjust(given, &fault);
}
