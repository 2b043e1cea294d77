/* Pictures to render into. Their memory is reused, and pinned if the stream runs on a GPU. */
#pragma once

#include "picture.h"

/* Starts as zeros. Free it with av_buffer_pool_uninit(); its pictures may outlive it. */
typedef struct {
    AVBufferPool *buffers;
    int size; /* of each, in bytes */
} Pool;

/* A picture with the format, size and tags of `like`. It shares any alpha plane with `like`. */
AVFrame *pool_picture_like(Pool *pool, RegradeStream *stream, const AVFrame *like);
