/* Good footage that everyday photos have too little of. */
#pragma once

#include "../canvas.h"

/* A picture, and what is where in it. */
typedef struct {
    Canvas *canvas;
    const GPtrArray *photos; /* to take people and views from */
    Mask person;             /* 1/2 on a person, and 1 on a face */
    Mask daylit;             /* windows and the sky, which have a light of their own */
    bool has_people;
} Scene;

static inline float scene_person(const Scene *scene, int point)
{
    return rg_min(2 * scene->person[point], 1);
}

/* The same, at a place so many cells away. Beyond the picture's edge it is as at the edge. */
static inline float scene_person_beside(const Scene *scene, int point, int right, int down)
{
    const int cell = point / 2, x = rg_clamp_int(cell % RG_THUMB + right, 0, RG_THUMB - 1),
              y = rg_clamp_int(cell / RG_THUMB + down, 0, RG_THUMB - 1);
    return scene_person(scene, 2 * (y * RG_THUMB + x) + point % 2);
}

/* people.c */

/* Fills the scene from a part of the photo, as canvas_crop() does, and notes its people. */
void scene_crop(Scene *scene, const Photo *photo, float size, GRand *rng);
/* Pastes in a person from another photo. With no masks, an oval of the picture stands for one. */
void scene_add_person(Scene *scene, GRand *rng);
/* A green screen, coloured paper or a plain wall, for a person to stand before. */
void scene_paint_backdrop(Scene *scene, GRand *rng);

/* daylight.c */

typedef struct {
    Colour zenith, horizon, cloud;
    float cover; /* by clouds, from 0 to 1 */
} Sky;

/* Paints a sky above a ragged skyline, whose mean height it returns. */
float scene_add_sky(Scene *scene, const Sky *sky, GRand *rng);
void scene_add_day_sky(Scene *scene, GRand *rng);
void scene_add_windows(Scene *scene, GRand *rng);
/* The air scatters its own light in, the more the deeper it is. */
void canvas_veil(Canvas *canvas, const Mask depth, float density, Colour air);
/* A clear foreground before a blue distance, which is no fog to be taken away. */
void scene_with_far_hills(Scene *scene, GRand *rng);

/* moods.c: pictures that are dark or coloured because their scenes were. */

void scene_by_night(Scene *scene, GRand *rng);
void scene_by_flash(Scene *scene, GRand *rng);
void scene_by_lamplight(Scene *scene, GRand *rng);
void scene_at_sunset(Scene *scene, GRand *rng);

/* graphics.c */

/* A slide, a program, a desktop or a test chart, in which the picture may stay as an inset. */
void scene_as_graphic(Scene *scene, GRand *rng);
/* A caption on a box, or a sticker. */
void canvas_add_caption(Canvas *canvas, GRand *rng);

/* everyday.c */

void scene_with_lights(Canvas *canvas, GRand *rng); /* a few bright points in the dark */
void scene_in_high_key(Canvas *canvas, GRand *rng);
void scene_with_backdrop(Canvas *canvas, GRand *rng); /* a subject before a plain wall or table */
void scene_under_sky(Canvas *canvas, GRand *rng);
void scene_made_plain(Canvas *canvas, GRand *rng); /* a wall, a road or fog */
