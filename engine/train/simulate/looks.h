/* Looks to apply, so that a network can learn to take them off. */
#pragma once

#include "cube.h"

typedef struct {
    char *name;
    Cube *centre;
    Cube *edge;                 /* or NULL, if the look is the same everywhere */
    float mask[RG_THUMB_CELLS]; /* the edge table's share */
    bool monochrome;
    bool even; /* it differs by about a level at most from one place to another */
} Look;

/* `path` is a .cube file, a Hald image, or a folder of looks. Each of those is such a file, or a
 * folder with centre.cube, edge.cube and mask.png. Returns an array of Look. */
GPtrArray *looks_load(const char *path, GError **error);

/* What the look makes of a colour where the edge table has this share. */
static inline Colour look_colour(const Look *look, Colour colour, float edge)
{
    const RgCubePlace place = cube_place(look->centre->side, colour);
    const Colour centre = cube_look_up(look->centre, &place);

    return look->edge ? centre + (cube_look_up(look->edge, &place) - centre) * edge : centre;
}

void look_apply(const Look *look, Canvas *canvas, float strength);

/* The look at one place, from 0 to 1 across a picture that is finer than the mask. */
Colour look_at(const Look *look, Colour colour, float x, float y);
