/* The thumbnails of a frame in host memory. */
#pragma once

#include "bars.h"

void rg_make_thumbnail(RgThumbnail *thumbnail, const RgFrame *frame);
/* Given the whole frame's thumbnail, finds the bars and makes the other. */
void rg_look_between_bars(RgThumbnails *thumbnails, const RgFrame *frame);
