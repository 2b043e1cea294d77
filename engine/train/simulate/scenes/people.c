#include "scenes.h"

enum { MOST_TRIES = 200 };

#define DARKEST_SKIN 0.3f /* the luma of a very dark face in good light */

void scene_crop(Scene *scene, const Photo *photo, float size, GRand *rng)
{
    canvas_crop(scene->canvas, photo, size, rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        scene->person[point] = scene->canvas->at[point][3];
        scene->daylit[point] = 0;
    }
    scene->has_people = photo->has_mask;
}

static bool is_person(const Photo *photo, float x, float y)
{
    return photo_at(photo, x * (float)(photo->width - 1), y * (float)(photo->height - 1))[3] >
           0.25f;
}

/* Someone whom the photo's edges cut only at the bottom. */
static const Photo *find_portrait(const GPtrArray *photos, GRand *rng)
{
    for (int i = 0; i < MOST_TRIES; i++) {
        const Photo *photo = any_photo(photos, rng);
        if (photo->has_mask && is_person(photo, 0.5f, 1) && is_person(photo, 0.5f, 0.4f) &&
            !is_person(photo, 0, 0.45f) && !is_person(photo, 1, 0.45f))
            return photo;
    }
    return NULL;
}

/* Most portraits are of light skin, and the network must not take dark skin, hair or clothes for a
 * shadow. Skin is what has the face's hue. Melanin absorbs more blue than red. */
static void darken_person(Scene *scene, GRand *rng)
{
    Colour face = {RG_TINY, RG_TINY, RG_TINY};
    float points = RG_TINY;

    for (int point = 0; point < CANVAS_POINTS; point++) {
        if (scene->person[point] > 0.9f) {
            face += scene->canvas->at[point];
            points++;
        }
    }
    const float luma = colour_luma(face) / points,
                darker = with_probability(rng, 0.4f)
                             ? rg_min(uniform(rng, DARKEST_SKIN, 0.48f) / luma, 1)
                             : 1;
    const float dress =
        with_probability(rng, darker < 1 ? 0.35f : 0.25f) ? uniform(rng, 0.15f, 0.6f) : 1;
    const Colour hue = face / colour_luma(face);
    const Colour melanin = {powf(darker, 0.82f), powf(darker, 1.06f), powf(darker, 1.2f)};

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const Colour own = scene->canvas->at[point], off = own / (colour_luma(own) + 0.01f) - hue;
        const float alike = 1 - rg_smoothstep(fabsf(off[0]) + fabsf(off[2]), 0.15f, 0.3f);
        const float skin = rg_max(2 * scene->person[point] - 1, alike * scene_person(scene, point));
        scene->canvas->at[point] =
            own * colour_mix(grey(rg_lerp(1, dress, scene_person(scene, point))), melanin, skin);
    }
}

void scene_add_person(Scene *scene, GRand *rng)
{
    const Photo *photo = find_portrait(scene->photos, rng);
    const float height =
        with_probability(rng, 0.8f) ? uniform(rng, 0.65f, 1.25f) : uniform(rng, 0.35f, 0.7f);
    const float shape = photo ? (float)photo->width / (float)photo->height : 0.6f;
    const float width =
        height * shape * uniform(rng, 0.52f, 1) * (with_probability(rng, 0.5f) ? 1.0f : -1.0f);
    const float centre = 0.5f + bell(rng, 0.16f),
                top = rg_max(1 - height, 0) + uniform(rng, 0, 0.08f);
    const float brightness = uniform(rng, 0.8f, 1.05f);
    /* The portraits are lit from the front, but good light often comes from one side. */
    const float side = with_probability(rng, 0.2f) ? uniform(rng, -0.25f, 0.25f) : 0;

    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = (canvas_x(point) - centre) / width + 0.5f,
                    y = (canvas_y(point) - top) / height;
        if (x < 0 || x > 1 || y < 0 || y > 1)
            continue;
        if (!photo) {
            scene->person[point] =
                (x - 0.5f) * (x - 0.5f) + (y - 0.5f) * (y - 0.5f) < 0.25f ? 0.5f : 0;
            continue;
        }
        const Colour own =
            photo_at(photo, x * (float)(photo->width - 1), y * (float)(photo->height - 1));
        const float cover = rg_min(2 * own[3], 1);
        const float light = brightness * (1 + side * rg_clamp(6 * (x - 0.5f), -1, 1));
        scene->canvas->at[point] =
            colour_mix(scene->canvas->at[point], colour_clamp(own * light), cover);
        scene->person[point] = rg_max(scene->person[point] * (1 - cover), own[3]);
        scene->daylit[point] *= 1 - cover;
    }
    scene->has_people = true;
    if (photo)
        darken_person(scene, rng);
}

static Colour backdrop_colour(GRand *rng)
{
    const float kind = uniform(rng, 0, 1), level = uniform(rng, 0.45f, 1);
    const float weak = uniform(rng, 0, 0.45f), middle = uniform(rng, weak, 0.6f);

    if (kind < 0.2f)
        return (Colour){weak, 1, middle} * level;
    if (kind < 0.32f)
        return (Colour){weak, middle, 1} * level;
    if (kind < 0.7f)
        return any_colour(rng);
    return colour_clamp(grey(uniform(rng, 0.03f, 1.05f)) * (1 + (any_colour(rng) - 0.5f) * 0.12f));
}

void scene_paint_backdrop(Scene *scene, GRand *rng)
{
    const Colour colour = backdrop_colour(rng);
    const float falloff = with_probability(rng, 0.3f) ? 0 : uniform(rng, 0, 0.7f);
    const float creases = falloff * uniform(rng, 0, 0.2f);
    const float centre_x = 0.5f + bell(rng, 0.2f), centre_y = 0.5f + bell(rng, 0.2f);
    Mask noise;

    mask_of_noise(noise, 8, 3, rng);
    for (int point = 0; point < CANVAS_POINTS; point++) {
        const float x = canvas_x(point) - centre_x, y = canvas_y(point) - centre_y;
        scene->canvas->at[point] =
            colour_clamp(colour * (1 - falloff * (x * x + y * y) + creases * noise[point]));
        scene->person[point] = scene->daylit[point] = 0;
    }
}
