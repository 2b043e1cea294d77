/* Chooses and opens the video encoder. */
#pragma once

#include "container.h"
#include "reader.h"

typedef struct {
    char *name;    /* FFmpeg's name for it; NULL chooses */
    char *options; /* KEY=VALUE:KEY=VALUE, over the visually lossless defaults; may be NULL */
} EncoderChoice;

/* An encoder that loses nothing of the format of `first`, the reader's first picture. */
AVCodecContext *encoder_open(const EncoderChoice *choice, const Container *container,
                             const Reader *reader, const AVFrame *first, GError **error);
