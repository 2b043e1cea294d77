/* The denoiser's planes, and how long their history holds. Its passes are the renderer's to run. */
#pragma once

#include "backend.h"

/* All zeros has no planes yet. They lie in the renderer's memory, which frees them. */
typedef struct {
    RgFrame shape; /* that they are for; its own planes are never read */
    int fields;    /* 1 or 2, each with planes of its own */
    RgDenoise field[2];
    int age;   /* of the history, for the present frame */
    bool used; /* on the present frame */
} RgDenoiser;

void rg_denoiser_forget(RgDenoiser *denoiser);

/* Moves on to the next frame. The history goes at a cut, if the frame is to stand `alone`, or if
 * the last was not denoised. */
void rg_denoiser_advance(RgDenoiser *denoiser, const RgStatus *status, bool alone);

/* Makes the planes fit this frame. If they did not, the history goes. */
gboolean rg_denoiser_prepare(RgDenoiser *denoiser, RgRenderer *renderer, const RgFrame *frame,
                             bool by_field, GError **error);

/* The denoising of one field of the present frame, for a job that must then be run. */
RgDenoise rg_denoiser_take(RgDenoiser *denoiser, const RgStatus *status, int field, float amount);
