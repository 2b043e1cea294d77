/* 3D lookup tables, from .cube files or Hald images. */
#pragma once

#include "canvas.h"

typedef struct {
    int side;
    Colour *entries; /* red changes fastest */
} Cube;

Cube *cube_parse(const char *text, GError **error);
Cube *cube_load(const char *path, GError **error);
void cube_free(Cube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cube, cube_free)

/* A colour's place in any cube of one side, for tetrahedral interpolation. */
typedef struct {
    int corner[4];
    float weight[4];
} CubePlace;

static inline CubePlace cube_place(int side, Colour colour)
{
    const Colour scaled = colour * ((float)(side - 1) * 0.99999f);
    const int r = (int)scaled[0], g = (int)scaled[1], b = (int)scaled[2];
    const float dr = scaled[0] - (float)r, dg = scaled[1] - (float)g, db = scaled[2] - (float)b;
    const float most = rg_max(rg_max(dr, dg), db), least = rg_min(rg_min(dr, dg), db);
    const float middle = dr + dg + db - most - least;
    const int plane = side * side, first = r + g * side + b * plane,
              last = first + 1 + side + plane;
    const int rg = dr >= dg, gb = dg >= db, rb = dr >= db;
    const int longest = (rg & rb) + ((rg ^ 1) & gb) * side + ((rb | gb) ^ 1) * plane;
    const int shortest = ((rg | rb) ^ 1) + (rg & (gb ^ 1)) * side + (rb & gb) * plane;

    return (CubePlace){{first, first + longest, last - shortest, last},
                       {1 - most, most - middle, middle - least, least}};
}

static inline Colour cube_look_up(const Cube *cube, const CubePlace *place)
{
    Colour sum = {0};
    for (int i = 0; i < 4; i++)
        sum += cube->entries[place->corner[i]] * place->weight[i];
    return sum;
}
