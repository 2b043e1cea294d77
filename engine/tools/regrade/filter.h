/* A stream of libregrade for FFmpeg's frames: a picture goes in and a picture comes out. */
#pragma once

#include "findings.h"
#include "picture.h"

typedef struct Filter Filter;

/* Loads and checks what the config names; with none, it only finds cuts. The stream's reports go
 * into `findings`, which may be NULL. */
Filter *filter_new(const RegradeConfig *config, RegradeOrientation orientation, Findings *findings,
                   GError **error);
void filter_free(Filter *filter);

/* Takes any pixel format, and a time in nanoseconds. The result is in the working format for it. */
AVFrame *filter_process(Filter *filter, const AVFrame *picture, gint64 time, GError **error);

/* One picture through a stream of its own. */
AVFrame *filter_still(const RegradeConfig *config, RegradeOrientation orientation,
                      Findings *findings, const AVFrame *picture, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)
