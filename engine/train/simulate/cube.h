/* 3D lookup tables, from .cube files or Hald images. */
#pragma once

#include "canvas.h"
#include "kernels/pixel/cube.h"

typedef struct {
    int side;
    Colour *entries; /* red changes fastest */
} Cube;

Cube *cube_parse(const char *text, GError **error);
Cube *cube_load(const char *path, GError **error);
void cube_free(Cube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cube, cube_free)

static inline RgCubePlace cube_place(int side, Colour colour)
{
    return rg_cube_place(side, colour[0], colour[1], colour[2]);
}

static inline Colour cube_look_up(const Cube *cube, const RgCubePlace *place)
{
    Colour sum = {0};
    for (int i = 0; i < 4; i++)
        sum += cube->entries[place->corner[i]] * place->weight[i];
    return colour_clamp(sum); /* entries may overshoot */
}
