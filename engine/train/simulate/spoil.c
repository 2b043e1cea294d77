/* Examples for lpf-video: good photos, spoiled as cameras and bad light spoil them. */
#include "retouch.h"
#include "sample.h"

#define GOOD_SHARE 0.42f /* of the examples, which are left as they are */

/* A camera's plain rendering: dim, flat and pale, with no foot to its curve. */
static void leave_undeveloped(Adjustment *fault, GRand *rng)
{
    if (with_probability(rng, 0.27f)) { /* with highlights that still reach white */
        add_to_all(fault->stops, uniform(rng, -0.4f, 0.3f));
        add_to_all(fault->gamma, uniform(rng, 0.25f, 0.55f));
    } else {
        add_to_all(fault->stops, -1.0f + bell(rng, 0.45f));
    }
    add_to_all(fault->contrast, uniform(rng, -0.6f, -0.1f));
    add_to_all(fault->gamma, 0.03f + bell(rng, 0.07f));
    add_to_all(fault->black, uniform(rng, 0.02f, 0.09f));
    add_tint(fault->stops, 0.17f, rng);
    fault->saturation = uniform(rng, -0.4f, -0.05f);
    fault->shoulder = uniform(rng, 0, 1);
}

static void underexpose(Adjustment *fault, GRand *rng)
{
    if (with_probability(rng, 0.7f)) {
        add_to_all(fault->stops, uniform(rng, -6, -2.3f));
        add_to_all(fault->gamma, uniform(rng, 0.05f, 0.45f));
        add_to_all(fault->contrast, uniform(rng, -0.1f, 0.4f));
    } else { /* dimmed after it was encoded */
        add_to_all(fault->white, log_uniform(rng, 0.12f, 0.45f) - 1);
    }
    add_to_all(fault->black, bell(rng, 0.002f));
    add_tint(fault->stops, 0.1f, rng);
    fault->saturation = uniform(rng, -0.05f, 0.35f);
}

/* Mist, or a cheap webcam under fluorescent light. */
static void wash_out(Adjustment *fault, GRand *rng)
{
    const bool webcam = with_probability(rng, 0.72f);

    add_to_all(fault->black, webcam ? uniform(rng, 0.07f, 0.2f) : uniform(rng, 0.16f, 0.3f));
    add_to_all(fault->white, uniform(rng, webcam ? -0.12f : -0.25f, 0));
    add_to_all(fault->gamma, bell(rng, 0.15f) - 0.15f);
    add_tint(fault->stops, 0.07f, rng);
    add_tint(fault->black, 0.012f, rng);
    if (webcam) {
        /* Screens and lamps in the picture have their own light, so the cast may spare white. */
        const float cast = uniform(rng, 0.2f, 0.5f), spared = uniform(rng, 0, 1);
        const float lacking[3] = {cast, 0, cast * uniform(rng, 0, 0.6f)};
        for (int c = 0; c < 3; c++) {
            fault->stops[c] -= lacking[c] * (1 - spared);
            fault->gamma[c] += 0.3f * lacking[c] * spared;
            fault->black[c] -= 0.1f * lacking[c] * spared;
        }
    }
    fault->saturation = uniform(rng, -0.35f, 0.05f);
}

static void misjudge_light(Adjustment *fault, GRand *rng)
{
    const float warmth = uniform(rng, 0.3f, 0.8f) * (with_probability(rng, 0.6f) ? 1.0f : -1.0f);

    add_to_all(fault->stops, uniform(rng, -1.6f, -0.2f));
    add_tint(fault->stops, 0.12f, rng);
    fault->stops[0] += 0.6f * warmth;
    fault->stops[2] -= 1.4f * warmth;
}

/* A subject in shadow, in front of a background that is lit as before. */
static void light_from_behind(Canvas *canvas, GRand *rng)
{
    const float centre_x = 0.5f + bell(rng, 0.13f), centre_y = uniform(rng, 0.4f, 0.8f);
    const float width = uniform(rng, 0.16f, 0.4f), height = uniform(rng, 0.28f, 0.65f);
    const float soft = uniform(rng, 0.25f, 0.9f), shade = uniform(rng, 0.3f, 0.65f);
    const float glare = uniform(rng, 1, 1.2f);

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = (canvas_x(point) - centre_x) / width,
                    y = (canvas_y(point) - centre_y) / height;
        const float outside = rg_smoothstep(x * x + y * y, 1 - soft, 1 + 1.5f * soft);
        canvas->at[point] = colour_clamp(canvas->at[point] * rg_lerp(shade, glare, outside));
    }
}

/* Mostly dark ground under a bright sky, and otherwise light from one side. */
static void light_unevenly(Canvas *canvas, GRand *rng)
{
    const float angle =
        with_probability(rng, 0.65f) ? bell(rng, 0.2f) : uniform(rng, -RG_PI, RG_PI);
    const float across = sinf(angle), down = cosf(angle), line = bell(rng, 0.13f);
    const float soft = uniform(rng, 0.08f, 0.5f), shade = uniform(rng, 0.28f, 0.65f);
    const float glare = uniform(rng, 0.95f, 1.2f);

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float depth = (canvas_x(point) - 0.5f) * across + (canvas_y(point) - 0.5f) * down;
        const float gain = rg_lerp(glare, shade, rg_smoothstep(depth - line, -soft, soft));
        canvas->at[point] = colour_clamp(canvas->at[point] * gain);
    }
}

static void spoil_locally(Canvas *canvas, GRand *rng)
{
    const float kind = uniform(rng, 0, 1);

    if (kind < 0.35f)
        light_from_behind(canvas, rng);
    else if (kind < 0.72f)
        light_unevenly(canvas, rng);
    else
        canvas_vignette(canvas, uniform(rng, 0.25f, 0.6f), rng);
}

/* What the picture would be with the fault's tones but not its colours, once developed. */
static void develop_in_neutral_light(Canvas *canvas, const Adjustment *fault)
{
    Adjustment neutral = *fault;

    neutral.saturation /= 2;
    for (int c = 0; c < 3; c++) {
        neutral.stops[c] = rg_luma(fault->stops);
        neutral.gamma[c] = rg_luma(fault->gamma);
        neutral.black[c] = rg_luma(fault->black);
    }
    canvas_adjust(canvas, &neutral);
    canvas_develop(canvas);
}

static void spoil(Sample *sample, bool as_is, GRand *rng)
{
    const float kind = uniform(rng, 0, 1);
    const bool dark = kind > 0.81f, only_local = kind < 0.17f;
    Adjustment fault = {0};

    /* A dark input no longer shows how bright its scene was, so aim for medium brightness. */
    if (!as_is)
        canvas_polish(&sample->wanted, dark ? 0.8f : 0.15f);
    if (dark || with_probability(rng, 0.5f))
        sample->given = sample->wanted;

    if (dark)
        underexpose(&fault, rng);
    else if (kind > 0.73f)
        misjudge_light(&fault, rng);
    else if (kind > 0.58f)
        wash_out(&fault, rng);
    else if (!only_local)
        leave_undeveloped(&fault, rng);
    if (!as_is && !dark && !only_local) {
        sample->wanted = sample->given;
        develop_in_neutral_light(&sample->wanted, &fault);
    }
    if (kind < 0.2f)
        spoil_locally(&sample->given, rng);
    canvas_adjust(&sample->given, &fault);
    sample->noise = log_uniform(rng, 0.3f, 1.5f) / 255;
    sample->label = canvas_distance(&sample->given, &sample->wanted) > 0.05f;
}

/* Soft and warm, as a print from film is. At the right brightness it is labelled as good. */
static void print_from_film(Canvas *canvas, GRand *rng)
{
    const float mean = rg_clamp(colour_luma(canvas_levels(canvas).mean), 0.1f, 0.9f);
    Adjustment print = {.saturation = uniform(rng, -0.1f, 0.4f)};

    add_to_all(print.gamma, gamma_towards(mean, uniform(rng, 0.38f, 0.52f), 0.8f));
    add_to_all(print.contrast, uniform(rng, -0.45f, 0));
    add_to_all(print.black, uniform(rng, 0.03f, 0.13f));
    add_to_all(print.white, uniform(rng, -0.2f, 0));
    add_tint(print.stops, 0.06f, rng);
    print.stops[2] -= uniform(rng, 0, 0.45f);
    canvas_adjust(canvas, &print);
}

/* Good pictures differ in kind and in taste: a little darker or warmer than most is no fault.
 * Returns whether the result is good: with nothing near black it seldom is, unless it is meant to
 * be plain. */
static bool vary(Canvas *canvas, GRand *rng)
{
    const float kind = uniform(rng, 0, 1);

    if (kind < 0.08f) {
        scene_at_night(canvas, rng);
    } else if (kind < 0.14f) {
        scene_in_high_key(canvas, rng);
    } else if (kind < 0.2f) {
        scene_made_plain(canvas, rng);
        return true;
    } else if (kind < 0.39f) {
        print_from_film(canvas, rng);
        return true;
    } else if (kind < 0.72f) {
        Adjustment taste = {.saturation =
                                with_probability(rng, 0.08f) ? -1 : uniform(rng, -0.1f, 0.4f)};
        add_to_all(taste.stops, uniform(rng, -0.5f, 0.1f));
        add_to_all(taste.contrast, uniform(rng, -0.1f, 0.3f));
        add_to_all(taste.black, with_probability(rng, 0.3f) ? uniform(rng, 0, 0.07f) : 0);
        add_to_all(taste.gamma, with_probability(rng, 0.25f) ? uniform(rng, 0, 0.4f) : 0);
        add_tint(taste.stops, 0.1f, rng);
        canvas_adjust(canvas, &taste);
    }
    return canvas_levels(canvas).darkest < uniform(rng, 0.09f, 0.17f);
}

static bool is_ordinary(const Canvas *canvas)
{
    const CanvasLevels levels = canvas_levels(canvas);
    const float mean = colour_luma(levels.mean);

    return mean > 0.15f && mean < 0.6f && levels.spread > 0.1f;
}

void sample_spoil(Sample *sample, const Photo *photo, GRand *rng)
{
    Adjustment key = {0};

    canvas_crop(&sample->given, photo, uniform(rng, photo->as_is ? 0.8f : 0.5f, 1.15f), rng);
    if (with_probability(rng, 0.3f))
        canvas_roughen(&sample->given, uniform(rng, 0, 0.7f), rng);
    if (with_probability(rng, 0.15f))
        scene_with_backdrop(&sample->given, rng);
    else if (!photo->as_is && with_probability(rng, 0.12f))
        scene_under_sky(&sample->given, rng);
    /* Photos were chosen for middling brightness, but scenes can be dark or light by nature. */
    add_to_all(key.gamma, bell(rng, photo->as_is ? 0.08f : 0.2f) + 0.03f);
    canvas_adjust(&sample->given, &key);

    sample->wanted = sample->given;
    bool good = with_probability(rng, photo->as_is ? 0.55f : GOOD_SHARE);
    if (good && !vary(&sample->given, rng) && !photo->as_is) {
        sample->given = sample->wanted;
        good = false;
    }
    sample->wanted = sample->given;
    sample->noise = 0.5f / 255;
    sample->label = false;
    /* The gate leaves good pictures alone. If the grade were trained to do so too, it would be
     * too weak on every picture that might be good. */
    if (!good)
        spoil(sample, photo->as_is, rng);
    else if (!photo->as_is && is_ordinary(&sample->given))
        canvas_develop(&sample->wanted);
}
