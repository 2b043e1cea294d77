/* Tetrahedral interpolation in a 3D table whose first axis changes fastest. */
#pragma once

#include "../simd/team.h"

typedef struct {
    int corner[4];
    float weight[4];
} RgCubePlace;

/* The coordinates are from 0 to 1. */
RG_INLINE RgCubePlace rg_cube_place(int side, float red, float green, float blue)
{
    const float scale = (float)(side - 1) * 0.99999f;
    const int r = (int)(red * scale), g = (int)(green * scale), b = (int)(blue * scale);
    const float dr = red * scale - (float)r, dg = green * scale - (float)g,
                db = blue * scale - (float)b;
    const float most = rg_max(rg_max(dr, dg), db), least = rg_min(rg_min(dr, dg), db);
    const float middle = dr + dg + db - most - least;
    const int plane = side * side, first = r + g * side + b * plane,
              last = first + 1 + side + plane;
    const int rg = dr >= dg, gb = dg >= db, rb = dr >= db;
    const int longest = (rg & rb) + ((rg ^ 1) & gb) * side + ((rb | gb) ^ 1) * plane;
    const int shortest = ((rg | rb) ^ 1) + (rg & (gb ^ 1)) * side + (rb & gb) * plane;

    const RgCubePlace place = {{first, first + longest, last - shortest, last},
                               {1 - most, most - middle, middle - least, least}};
    return place;
}
