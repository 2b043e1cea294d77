#include "retouch.h"

#define MIDDLE_GREY 0.49f

void canvas_polish(Canvas *canvas, float levelling)
{
    const CanvasLevels levels = canvas_levels(canvas);
    const float black = rg_clamp(0.8f * (levels.darkest - 0.02f), 0, 0.15f);
    const float white = rg_clamp(rg_lerp(1, levels.brightest / 0.97f, 0.65f), 0.7f, 1);
    const float mean = rg_clamp(colour_luma(levels.mean) / white, 0.1f, 0.9f);
    Adjustment better = {.saturation = 0.08f, .shoulder = 0.3f};

    for (int c = 0; c < 3; c++) {
        const float cast = log2f(levels.light[c] / colour_luma(levels.light));
        better.stops[c] = -2.2f * (log2f(white) + rg_clamp(0.5f * cast, -0.15f, 0.15f));
        better.gamma[c] = gamma_towards(mean, MIDDLE_GREY, levelling);
        better.contrast[c] = 0.15f * (1 - levelling);
        better.gamma[c] -= 0.04f;
        better.black[c] = -black / (1 - black) * (1 - levelling);
    }
    canvas_adjust(canvas, &better);
}

void canvas_develop(Canvas *canvas)
{
    const CanvasLevels levels = canvas_levels(canvas);
    const float black = rg_clamp(0.9f * levels.darkest, 0, 0.3f);
    const float white = rg_max(rg_lerp(1, levels.brightest, 0.7f), black + 0.2f);
    const float mean = rg_clamp((colour_luma(levels.mean) - black) / (white - black), 0.05f, 0.95f);
    const float spread = levels.spread / (white - black);
    Adjustment tones = {.saturation = 0.08f};

    for (int point = 0; point < CANVAS_POINTS; point++)
        canvas->at[point] = colour_clamp((canvas->at[point] - black) / (white - black));
    add_to_all(tones.gamma, gamma_towards(mean, 0.67f, 0.26f));
    canvas_adjust(canvas, &tones);
    tones = (Adjustment){0};
    add_to_all(tones.contrast, rg_clamp(0.55f + 3.5f * (0.2f - spread), 0, 0.9f));
    canvas_adjust(canvas, &tones);
}
