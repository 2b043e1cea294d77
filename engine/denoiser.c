#include "denoiser.h"

#include "kernels/denoise/plan.h"

enum { LONG_AGE = 1024 * RG_MEASURE_PERIOD /* past this only the levels' turns are counted */ };

void rg_denoiser_forget(RgDenoiser *denoiser)
{
    denoiser->age = 0;
    denoiser->used = false;
}

void rg_denoiser_advance(RgDenoiser *denoiser, const RgStatus *status, bool alone)
{
    const int older = denoiser->age + 1 - (denoiser->age < LONG_AGE ? 0 : RG_MEASURE_PERIOD);

    if (!denoiser->used || alone || status->cut > CLEAR_CUT)
        denoiser->age = 0;
    else if (!status->repeats)
        denoiser->age = older;
    denoiser->used = false;
}

gboolean rg_denoiser_prepare(RgDenoiser *denoiser, RgRenderer *renderer, const RgFrame *frame,
                             bool by_field, GError **error)
{
    const RgFrame *shape = &denoiser->shape;

    if (denoiser->fields == 1 + by_field && shape->layout == frame->layout &&
        shape->width == frame->width && shape->height == frame->height &&
        shape->coding.range == frame->coding.range)
        return TRUE;

    /* The top field is never the smaller. */
    const RgFrame parts[2] = {by_field ? rg_frame_field(frame, 0) : *frame,
                              rg_frame_field(frame, 1)};
    const gsize size = rg_denoise_plan(&(RgDenoise){0}, &parts[0], NULL);
    guint8 *block = renderer->reserve(renderer, size << by_field, error);

    *denoiser = (RgDenoiser){*frame, block ? 1 + by_field : 0};
    for (int field = 0; field < denoiser->fields; field++)
        rg_denoise_plan(&denoiser->field[field], &parts[field], block + (gsize)field * size);
    return block != NULL;
}

RgDenoise rg_denoiser_take(RgDenoiser *denoiser, const RgStatus *status, int field, float amount)
{
    RgDenoise denoise = denoiser->field[field];

    denoise.age = denoiser->age;
    denoise.repeats = status->repeats && denoiser->age > 0;
    denoise.fade = status->fade;
    denoise.amount = amount;
    denoiser->used = true;
    return denoise;
}
