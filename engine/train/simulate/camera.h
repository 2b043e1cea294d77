/* A camera: from the light of a scene to a picture, and back. A canvas of light is linear, and the
 * sensor clips at 1. */
#pragma once

#include "canvas.h"

/* All zeros is plain sRGB. */
typedef struct {
    float contrast; /* its tone curve's slope in the shadows, on log axes, less 1 */
    float shoulder; /* how far that curve compresses highlights */
    float overlap;  /* of its colour filters, which its matrix undoes; from 0 to below 1 */
} Camera;

Camera camera_pick(GRand *rng);

/* The light that this camera would have made the picture from. What the picture shows as white may
 * have been any brighter: it becomes `burnt` times the clipping level. */
void camera_undo(const Camera *camera, Canvas *canvas, float burnt);

/* `gain` is the exposure and the white balance. It acts on the sensor's own channels, so a strong
 * cast leaves the matrix with a channel below zero, and burnt highlights still come out white. */
void camera_shoot(const Camera *camera, Canvas *canvas, Colour gain);

/* A gain that leaves the brightness about alone. A warmth of 1 is a filament lamp, seen with the
 * balance for daylight. Green is in stops. */
Colour light_colour(float warmth, float green);
