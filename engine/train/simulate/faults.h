/* What bad light and cameras do to a scene. */
#pragma once

#include "scenes/scenes.h"

/* Spoils `given`, which starts as a copy of the scene's picture. A fault that cannot or should not
 * be mended in full changes that picture too, as it is the target. */
typedef void Fault(Canvas *given, Scene *scene, GRand *rng);

Fault underexpose, overexpose, misjudge_colour;
Fault backlight_person, shade_all_but_daylight, light_unevenly;
Fault add_haze, wash_out, record_as_log, leave_undeveloped;
