#include "engine/train/simulate/cube.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Cube) cube = cube_parse(text, &error);

    g_assert((cube == NULL) == (error != NULL));
    if (cube) {
        const RgCubePlace white = cube_place(cube->side, (Colour){1, 1, 1});
        g_assert(cube_look_up(cube, &white)[0] <= 1.001f);
    }
    return 0;
}
