/* Buffer pools for frames in system memory. */
#pragma once

#include <gst/video/video.h>
#include <regrade.h>

/* Memory that the GPU copies quickly. Takes the pinner. */
GstAllocator *gst_regrade_pinned_allocator_new(RegradePinner *pinner);

/* A pool for frames of `caps`, or NULL. `allocator` may be NULL. */
GstBufferPool *gst_regrade_pool_new(GstAllocator *allocator, GstCaps *caps);

/* Finishes setting up any new pool in that way. Takes the pool and its `config`. */
GstBufferPool *gst_regrade_pool_configure(GstBufferPool *pool, GstStructure *config, GstCaps *caps);
