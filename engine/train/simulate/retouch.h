/* The pictures that lpf-video is to aim for. */
#pragma once

#include "canvas.h"

/* Everyday photos are a little dull or tinted. A target is brought part of the way to full range
 * and neutral light, or the network would learn to leave faults in. `levelling` is how far its
 * brightness is brought to the middle too. */
void canvas_polish(Canvas *canvas, float levelling);

/* What a retoucher makes of a flat picture, by its levels alone: they set black and white, lift the
 * middle, and add the contrast that it still lacks. A network can learn this rule, whereas the
 * exposure that a photo happened to have is beyond guessing. */
void canvas_develop(Canvas *canvas);
