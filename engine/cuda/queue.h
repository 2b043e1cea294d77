/* The CUDA stream that a frame's work goes on: the caller's, or else one of our own. All of this
 * needs the context to be current. */
#pragma once

#include "driver.h"
#include "engine/backend.h"

/* All zeros is safe to clear. */
typedef struct {
    CUstream own;
    CUevent done; /* the end of work that was left running on a caller's stream */
} RgQueue;

gboolean rg_queue_init(RgQueue *queue, GError **error);
void rg_queue_clear(RgQueue *queue);

/* Returns the stream for a frame, which will first wait for any work left running; or NULL. */
CUstream rg_queue_begin(RgQueue *queue, RgWhere where, GError **error);

/* Leaves the work running on a caller's stream, and waits for it on our own. */
gboolean rg_queue_end(RgQueue *queue, RgWhere where, GError **error);
