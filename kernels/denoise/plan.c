#include "plan.h"

constexpr int ALIGNMENT = 64;    /* bytes */
constexpr int WIDEST_STORE = 64; /* samples that a kernel may write at once */
constexpr int MARGIN = 32;       /* samples between rows, for the neighbours of their ends */

/* Hands out parts of a block of memory. With no block it only adds up their sizes. */
typedef struct {
    uint8_t *block;
    size_t used;
} Arena;

/* With a margin before it. */
static void *take(Arena *arena, size_t size)
{
    const size_t start = arena->used + MARGIN * sizeof(int16_t);

    arena->used = (start + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return arena->block ? arena->block + start : NULL;
}

static int16_t *take_plane(Arena *arena, int stride, int rows)
{
    return take(arena, (size_t)rows * (size_t)stride * sizeof(int16_t));
}

size_t rg_denoise_plan(RgDenoise *denoise, const RgFrame *frame, void *block)
{
    const RgLayout *layout = &rg_layouts[frame->layout];
    const float step = rg_sample_step(layout);
    Arena arena = {block, -(uintptr_t)block % ALIGNMENT};

    *denoise = (RgDenoise){.measures = take(&arena, sizeof(RgDenoiseMeasures)),
                           .components = rg_components(layout),
                           .black = (int)(step * frame->coding.black),
                           .white = (int)(step * (frame->coding.black + frame->coding.range)),
                           .step = step};
    for (int index = 0; index <= RG_DENOISE_LEVELS; index++) {
        const int width = ((frame->width - 1) >> index) + 1;

        denoise->level[index] = (RgLevel){width, ((frame->height - 1) >> index) + 1,
                                          ((width - 1) / WIDEST_STORE + 1) * WIDEST_STORE + MARGIN};
    }
    for (int index = 0; index <= RG_DENOISE_LEVELS; index++) {
        RgLevel *level = &denoise->level[index];

        for (int c = 0; c < rg_level_components(denoise, index); c++) {
            level->picture[c] =
                take_plane(&arena, level->stride, level->height + level->height % 2);
            if (index < RG_DENOISE_LEVELS)
                level->blocks[c] =
                    take_plane(&arena, level[1].stride, level[1].height * RG_BLOCK_ROWS);
        }
    }
    return arena.used + ALIGNMENT;
}
