/* Examples for lpf-video: a scene is put together, and then either spoiled or labelled as good.
 * Both kinds share their scenes, so that a pasted person or window says nothing by itself. */
#include "faults.h"
#include "retouch.h"
#include "sample.h"

#define LEAST_FAULT 0.045f /* the RMS error from which a picture counts as faulty */

#define DEEP_SHADE 0.13f /* the luma below which a cell is in shade, */
#define DAYLIGHT 0.5f    /* and above which it is lit */

enum { MOST_TRIES = 8, HALO_CELLS = 4 };

typedef void Mood(Scene *scene, GRand *rng);

/* The probabilities of what a scene is given, beside the photo that it starts from. */
typedef struct {
    float person, windows, sky, backdrop;
} Props;

#define USUAL_PROPS {0.14f, 0.06f, 0.12f, 0.02f}

typedef struct {
    float share; /* of all examples */
    Props props;
    Fault *fault;    /* or NULL for a good picture */
    Mood *mood;      /* makes the scene, if it is no ordinary one */
    bool deserted;   /* it starts from a photo with no people */
    float levelling; /* of a fault's target: a dark picture no longer shows how bright it was */
} Kind;

/* A wall or a road that fills the picture. A camera exposes it for the middle tones. */
static void made_plain(Scene *scene, GRand *rng)
{
    Adjustment metered = {0};

    scene_made_plain(scene->canvas, rng);
    const float mean = colour_luma(canvas_levels(scene->canvas).mean);
    add_to_all(metered.stops, 2.2f * log2f(uniform(rng, 0.38f, 0.65f) / mean));
    canvas_adjust(scene->canvas, &metered);
}

static void with_lights(Scene *scene, GRand *rng)
{
    scene_with_lights(scene->canvas, rng);
}

/* As a print from film is, but of the right brightness. */
static void soften(Canvas *canvas, GRand *rng)
{
    const float mean = rg_clamp(colour_luma(canvas_levels(canvas).mean), 0.1f, 0.9f);
    Adjustment print = {.saturation = uniform(rng, -0.05f, 0.4f)};

    add_to_all(print.gamma, gamma_towards(mean, uniform(rng, 0.34f, 0.5f), 0.8f));
    add_to_all(print.contrast, uniform(rng, -0.45f, 0));
    add_to_all(print.black, uniform(rng, 0.02f, 0.11f));
    add_to_all(print.white, uniform(rng, -0.15f, 0));
    canvas_adjust(canvas, &print);
}

static void as_print(Scene *scene, GRand *rng)
{
    Adjustment warm = {0};

    add_tint(warm.stops, 0.06f, rng);
    warm.stops[2] -= uniform(rng, 0, 0.45f);
    canvas_adjust(scene->canvas, &warm);
    soften(scene->canvas, rng);
}

/* Good pictures differ in taste: a little darker, lighter or warmer than most is no fault. */
static void to_taste(Scene *scene, GRand *rng)
{
    Adjustment taste = {.saturation = uniform(rng, -0.15f, 0.4f),
                        .shoulder = uniform(rng, 0.3f, 1)};

    add_to_all(taste.stops, uniform(rng, -0.55f, 0.55f));
    add_to_all(taste.contrast, uniform(rng, -0.1f, 0.55f));
    add_to_all(taste.black, with_probability(rng, 0.3f) ? uniform(rng, 0, 0.07f) : 0);
    add_to_all(taste.gamma, with_probability(rng, 0.25f) ? uniform(rng, 0, 0.25f) : 0);
    add_tint(taste.stops, 0.11f, rng);
    canvas_adjust(scene->canvas, &taste);
}

/* The photos were chosen for middling brightness, but a retoucher often leaves a picture darker,
 * with its highlights where they were and its ground in some shade. */
static void in_low_key(Scene *scene, GRand *rng)
{
    const float mean = rg_clamp(colour_luma(canvas_levels(scene->canvas).mean), 0.1f, 0.9f);
    const float shade = uniform(rng, 0, 0.35f);
    Adjustment key = {.saturation = uniform(rng, -0.1f, 0.25f)};

    add_to_all(key.gamma, rg_min(gamma_towards(mean, uniform(rng, 0.33f, 0.44f), 1), 0.3f));
    add_to_all(key.white, uniform(rng, -0.15f, 0));
    add_to_all(key.contrast, uniform(rng, 0, 0.25f));
    add_tint(key.stops, 0.06f, rng);
    canvas_adjust(scene->canvas, &key);
    for (int point = 0; point < CANVAS_POINTS; point++)
        scene->canvas->at[point] *= 1 - shade * canvas_y(point) * (1 - scene->daylit[point]) *
                                            (1 - scene_person(scene, point));
}

static const Kind kinds[] = {
    {0.068f, USUAL_PROPS, underexpose, .levelling = 0.6f},
    {0.006f, {0}, underexpose, made_plain, true},
    {0.042f, USUAL_PROPS, overexpose},
    {0.074f, {0.14f, 0.06f, 0.12f}, misjudge_colour},
    {0.08f, {1, 0.5f, 0.2f, 0.01f}, backlight_person},
    {0.04f, {0.25f, 1}, shade_all_but_daylight, .deserted = true},
    {0.016f, {0.15f, 0, 1}, shade_all_but_daylight, .deserted = true},
    {0.027f, {0.08f, 0.03f, 0.2f}, light_unevenly, .deserted = true},
    {0.06f, {0.03f, 0, 0.3f}, add_haze, .deserted = true, .levelling = 0.15f},
    {0.048f, {0.25f, 0.08f, 0.12f, 0.02f}, wash_out},
    {0.025f, USUAL_PROPS, record_as_log},
    {0.056f, {0.05f, 0.03f, 0.15f}, leave_undeveloped, .deserted = true},

    {0.077f, {0, 0.07f, 0.16f}},
    {0.07f, {0, 0.03f, 0.3f}, .mood = in_low_key, true},
    {0.065f, {0.14f, 0.04f, 0.2f, 0.05f}, .mood = to_taste},
    {0.045f, {1, 0.15f, 0.2f}},
    {0.04f, {1, .backdrop = 1}},
    {0.03f, {0.08f, 0.02f, 0.25f}, .mood = as_print},
    {0.007f, {0.1f, 0, 0.3f}, .mood = scene_with_far_hills, true},
    {0.006f, {0}, .mood = made_plain, true},
    {0.011f, {0}, .mood = with_lights, true},
    {0.027f, {0}, .mood = scene_by_night, true},
    {0.012f, {1}, .mood = scene_by_flash},
    {0.009f, {0}, .mood = scene_by_lamplight, true},
    {0.014f, {0}, .mood = scene_at_sunset, true},
    {0.045f, {0.3f}, .mood = scene_as_graphic},
};

static const Kind *pick_kind(GRand *rng)
{
    const Kind *kind = kinds;

    for (float left = uniform(rng, 0, 1);
         left > kind->share && kind < kinds + G_N_ELEMENTS(kinds) - 1; kind++)
        left -= kind->share;
    return kind;
}

/* Everyday photos are a little dull or tinted, so some are polished. Others are softened, or the
 * network would give every picture that it mends a hard contrast. */
static void paint_setting(Scene *scene, const Photo *photo, const Kind *kind, GRand *rng)
{
    Adjustment key = {0};

    scene_crop(scene, photo, uniform(rng, photo->as_is || photo->has_mask ? 0.8f : 0.5f, 1.2f),
               rng);
    if (with_probability(rng, 0.3f))
        canvas_roughen(scene->canvas, uniform(rng, 0, 0.7f), rng);
    if (photo->as_is || photo->has_mask)
        return;
    if (with_probability(rng, 0.1f))
        scene_with_backdrop(scene->canvas, rng);
    /* Photos were chosen for middling brightness, but scenes can be dark or light by nature. */
    add_to_all(key.gamma, bell(rng, 0.14f));
    canvas_adjust(scene->canvas, &key);
    const bool dull = canvas_levels(scene->canvas).darkest > uniform(rng, 0.12f, 0.25f);
    if (kind->fault == leave_undeveloped)
        return;
    if (kind->levelling > 0 || dull || with_probability(rng, kind->fault ? 0.15f : 0.3f))
        canvas_polish(scene->canvas, rg_max(kind->levelling, 0.15f));
    else if (kind->fault && with_probability(rng, 0.2f))
        soften(scene->canvas, rng);
}

static void compose(Scene *scene, const Photo *photo, const Kind *kind, GRand *rng)
{
    const Props *props = &kind->props;

    /* The photos have more close-ups of faces than footage does. */
    const int tries = kind->deserted ? MOST_TRIES : with_probability(rng, 0.45f);
    for (int i = 0; i < tries && (photo->has_mask || photo->as_is); i++)
        photo = any_photo(scene->photos, rng);
    paint_setting(scene, photo, kind, rng);
    const bool backdrop = with_probability(rng, props->backdrop);
    if (backdrop) {
        scene_paint_backdrop(scene, rng);
    } else {
        if (with_probability(rng, props->sky))
            scene_add_day_sky(scene, rng);
        if (with_probability(rng, props->windows))
            scene_add_windows(scene, rng);
    }
    if (backdrop || (!scene->has_people && with_probability(rng, props->person)))
        scene_add_person(scene, rng);
    /* Faulty pictures lack colour as often as good ones, so that grey says nothing by itself. */
    if (kind->fault != misjudge_colour && with_probability(rng, 0.05f))
        canvas_adjust(scene->canvas,
                      &(Adjustment){.saturation = rg_max(uniform(rng, -1.3f, -0.7f), -1)});
}

/* Some photos are backlit already. Called good, they would teach that only made-up shade is a
 * fault. One with many middle tones is merely rich in contrast. */
static bool may_be_backlit(const Scene *scene)
{
    int shaded = 0, lit = 0;

    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const float luma = colour_luma(canvas_cell(scene->canvas, cell));
        shaded += luma < DEEP_SHADE;
        lit += luma > DAYLIGHT;
    }
    return !scene->has_people && shaded > RG_THUMB_CELLS / 3 && lit > RG_THUMB_CELLS / 10 &&
           (float)(shaded + lit) > 0.6f * RG_THUMB_CELLS;
}

static bool is_in_focus(const Scene *scene, int point)
{
    if (scene_person(scene, point) > 0.05f)
        return scene->person[point] > 0.9f;
    return scene_person_beside(scene, point, -HALO_CELLS, 0) > 0.5f ||
           scene_person_beside(scene, point, HALO_CELLS, 0) > 0.5f ||
           scene_person_beside(scene, point, 0, HALO_CELLS) > 0.5f;
}

void sample_spoil(Sample *sample, const Photo *photo, const GPtrArray *photos, GRand *rng)
{
    const Kind *kind = pick_kind(rng);
    Scene scene = {&sample->wanted, photos};

    for (int i = 0; i < MOST_TRIES; i++, photo = any_photo(photos, rng)) {
        compose(&scene, photo, kind, rng);
        if (kind->mood)
            kind->mood(&scene, rng);
        if ((kind->mood && kind->mood != to_taste && kind->mood != in_low_key) ||
            !may_be_backlit(&scene))
            break;
    }
    sample->given = sample->wanted;
    if (kind->fault)
        kind->fault(&sample->given, &scene, rng);
    /* A face in shadow is a fault however small it is. */
    sample->label = kind->fault == backlight_person ||
                    canvas_distance(&sample->given, &sample->wanted) > LEAST_FAULT;
    sample->keeps_white = true;
    sample->noise = log_uniform(rng, 0.3f, 1.5f) / 255;
    if (with_probability(rng, 0.06f)) {
        g_autoptr(GRand) same = g_rand_copy(rng);
        canvas_add_caption(&sample->given, rng);
        canvas_add_caption(&sample->wanted, same);
    }
    for (int point = 0; point < CANVAS_POINTS && scene.has_people; point++)
        if (is_in_focus(&scene, point))
            sample->focus[sample->focus_points++] = (guint16)point;
}
