/* Examples for cair-video: footage of all kinds, with a known look, a made-up one, or none. */
#include "kernels/heads/cair.h"
#include "sample.h"
#include "scenes/scenes.h"

#define CLEAN_SHARE 0.24f
#define UNKNOWN_SHARE 0.2f
/* The least RMS change of a made-up look. A smaller one could be any camera's rendering. */
#define LEAST_UNKNOWN 0.045f

/* What cameras do to unedited footage, which must not be taken for a look. */
static void vary_camera(Canvas *canvas, GRand *rng)
{
    Adjustment camera = {.saturation = bell(rng, 0.15f), .shoulder = uniform(rng, 0, 1)};

    add_to_all(camera.stops, bell(rng, 0.45f) - 0.1f);
    add_to_all(camera.contrast, bell(rng, 0.15f));
    add_to_all(camera.gamma, bell(rng, 0.12f));
    add_to_all(camera.black,
               with_probability(rng, 0.15f) ? uniform(rng, 0, 0.1f) : bell(rng, 0.012f));
    add_to_all(camera.white, with_probability(rng, 0.15f) ? uniform(rng, -0.25f, 0) : 0);
    add_tint(camera.stops, 0.08f, rng);
    /* Phones brighten, saturate and favour some hues, but leave grey grey. */
    if (with_probability(rng, 0.4f)) {
        camera.saturation += uniform(rng, 0, 0.25f);
        add_to_all(camera.gamma, uniform(rng, -0.25f, 0));
        for (int i = 0; i < 3 * 3; i++)
            camera.crosstalk[i / 3][i % 3] = bell(rng, 0.06f);
    }
    canvas_adjust(canvas, &camera);
    if (with_probability(rng, 0.1f))
        canvas_vignette(canvas, uniform(rng, 0.75f, 1), rng);
}

/* Unless it is to be `ordinary`, the scene may be of a kind that hides a look or resembles one. */
static void paint_scene(Canvas *canvas, const Photo *photo, bool ordinary, GRand *rng)
{
    const float kind = uniform(rng, ordinary ? 0.22f : 0, 1);
    const float size =
        with_probability(rng, 0.15f) ? log_uniform(rng, 0.1f, 0.45f) : uniform(rng, 0.45f, 1.15f);

    canvas_crop(canvas, photo, size, rng);
    if (with_probability(rng, 0.5f))
        canvas_roughen(canvas, uniform(rng, 0, 1), rng);
    if (with_probability(rng, 0.15f))
        scene_with_backdrop(canvas, rng);
    else if (with_probability(rng, 0.1f))
        scene_under_sky(canvas, rng);
    if (kind < 0.04f)
        scene_with_lights(canvas, rng);
    else if (kind < 0.11f)
        scene_in_high_key(canvas, rng);
    else if (kind < 0.16f)
        scene_made_plain(canvas, rng);
    else if (kind < 0.22f)
        canvas_adjust(canvas, &(Adjustment){.saturation = rg_max(uniform(rng, -1.25f, -0.4f), -1)});
    else if (kind < 0.6f)
        vary_camera(canvas, rng);
}

/* In the manner of film stocks and their imitations: curves that differ by channel, tinted shadows
 * and highlights, and dyes that leak into each other. Some are pushed, and some have faded. */
static void give_random_look(Canvas *canvas, GRand *rng)
{
    const float boldness = uniform(rng, 0.3f, 1.7f), kind = uniform(rng, 0, 1);
    const float fading = kind < 0.2f ? uniform(rng, 0.3f, 1) : 0;
    Adjustment look = {.saturation = bell(rng, 0.22f) - fading * uniform(rng, 0, 0.7f),
                       .shoulder = 1};

    if (kind > 0.75f) {
        Adjustment pushed = {0};
        add_to_all(pushed.contrast, uniform(rng, 0.3f, 0.9f));
        add_to_all(pushed.gamma, bell(rng, 0.2f));
        canvas_adjust(canvas, &pushed);
    }
    add_to_all(look.stops, (bell(rng, 0.4f) + 0.1f) * boldness);
    add_to_all(look.contrast, rg_clamp((0.35f + bell(rng, 0.35f)) * boldness, -0.7f, 0.9f));
    add_to_all(look.gamma, bell(rng, 0.18f * boldness));
    add_to_all(look.black,
               0.25f * fading +
                   (with_probability(rng, 0.6f) ? uniform(rng, 0, 0.13f * boldness) : 0));
    add_to_all(look.white,
               -0.15f * fading -
                   (with_probability(rng, 0.5f) ? uniform(rng, 0, 0.14f * boldness) : 0));
    add_tint(look.black, 0.09f * fading, rng);
    add_tint(look.white, 0.1f * fading, rng);
    for (int c = 0; c < 3; c++) {
        look.contrast[c] += bell(rng, 0.15f * boldness);
        look.gamma[c] += bell(rng, 0.1f * boldness);
        look.black[c] += bell(rng, 0.028f * boldness);
        look.white[c] += bell(rng, 0.033f * boldness);
        for (int from = 0; from < 3; from++)
            look.crosstalk[c][from] = bell(rng, 0.07f * boldness);
    }
    canvas_adjust(canvas, &look);
    if (with_probability(rng, 0.1f))
        canvas_vignette(canvas, uniform(rng, 0.5f, 0.9f), rng);
}

/* A table is only a fit to the app's look, and conversions on the way are seldom exact. */
static void drift(Canvas *canvas, GRand *rng)
{
    const float amount = uniform(rng, 0, 1);
    Adjustment slight = {.saturation = bell(rng, 0.03f * amount)};

    add_to_all(slight.contrast, bell(rng, 0.03f * amount));
    for (int c = 0; c < 3; c++) {
        slight.gamma[c] = bell(rng, 0.015f * amount);
        slight.black[c] = bell(rng, 0.005f * amount);
        slight.white[c] = bell(rng, 0.005f * amount);
    }
    canvas_adjust(canvas, &slight);
    if (with_probability(rng, 0.4f))
        canvas_vignette(canvas, 1 - amount * uniform(rng, -0.1f, 0.2f), rng);
}

static void give_known_look(Sample *sample, const GPtrArray *looks, GRand *rng)
{
    const int index = g_rand_int_range(rng, 0, (gint32)looks->len);
    const Look *look = looks->pdata[index];

    sample->label = CAIR_FIRST_LOOK + index;
    sample->weakness = look->monochrome || with_probability(rng, 0.82f) ? 0 : uniform(rng, 0, 1);
    look_apply(look, &sample->given, 1 - sample->weakness / 2);
    if (with_probability(rng, 0.4f))
        drift(&sample->given, rng);
    /* A monochrome look cannot be undone, so the network must not learn to invent colour. */
    if (look->monochrome)
        canvas_adjust(&sample->wanted, &(Adjustment){.saturation = -1});
}

void sample_give_look(Sample *sample, const Photo *photo, const GPtrArray *looks, GRand *rng)
{
    const float kind = uniform(rng, 0, 1);
    const bool made_up = kind > CLEAN_SHARE && kind <= CLEAN_SHARE + UNKNOWN_SHARE;

    paint_scene(&sample->wanted, photo, made_up, rng);
    sample->given = sample->wanted;
    sample->label = CAIR_NONE;
    sample->weakness = 0;
    sample->noise = uniform(rng, 0.5f, 3.5f) / 255;
    if (kind > CLEAN_SHARE + UNKNOWN_SHARE) {
        give_known_look(sample, looks, rng);
    } else if (made_up) {
        give_random_look(&sample->given, rng);
        if (canvas_distance(&sample->given, &sample->wanted) > LEAST_UNKNOWN)
            sample->label = CAIR_UNKNOWN;
        else
            sample->wanted = sample->given;
    }
}
