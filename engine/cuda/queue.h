/* Where the work on frames is queued: a context, and the caller's stream or else one of our own.
 * Frames in host memory pass through a staging buffer. */
#pragma once

#include "driver.h"
#include "engine/frame.h"
#include "kernels/pixel/job.h"

enum { RG_MOST_BANDS = 4 };

typedef struct {
    RgContext context;
    CUstream own[RG_MOST_BANDS]; /* one for each band; all other work uses the first */
    CUevent done;                /* the end of work that was left running on a caller's stream */
    uint8_t *staging;
    gsize staging_size;
} RgQueue;

/* It starts as all zeros, and is to be closed even if it fails to open. */
gboolean rg_queue_open(RgQueue *queue, const RegradeOptions *options, GError **error);
void rg_queue_close(RgQueue *queue);

/* The rest needs the queue's context to be current. */

/* Waits for work that was left running. */
void rg_queue_drain(RgQueue *queue);

/* Returns the stream for a frame, which will first wait for any work left running; or NULL. */
CUstream rg_queue_begin(RgQueue *queue, RgWhere where, GError **error);

/* Copies in either direction, after any work left running, and waits for that. */
gboolean rg_queue_copy(RgQueue *queue, void *to, const void *from, gsize size, GError **error);

/* Queues the rows of blocks from `first` up to `end` of a job whose frames are on the device. */
typedef gboolean RgEnqueueRows(void *data, RgRenderJob *job, int first, int end, CUstream stream,
                               GError **error);

/* Does a job, and leaves it running only on a caller's stream. A frame in host memory goes in so
 * many bands, so that one goes up while another is rendered and a third comes down. */
gboolean rg_queue_render(RgQueue *queue, RgRenderJob job, RgWhere where, int bands,
                         RgEnqueueRows *enqueue, void *data, GError **error);
