/* From GStreamer's caps and buffers to the engine's frames. */
#pragma once

#include <gst/video/video.h>
#include <regrade.h>

#define GST_REGRADE_CUDA_FEATURE "memory:CUDAMemory"

/* The formats and sizes that the engine takes, in system memory and then in CUDA memory. */
GstCaps *gst_regrade_caps_new(void);

gboolean gst_regrade_is_hdr(const GstVideoInfo *info);

/* All of a frame but its pixels. */
RegradeFrame gst_regrade_describe(const GstVideoInfo *info);

/* Adds the pixels of a mapped buffer to a description: those within its crop meta, if it has one.
 */
RegradeFrame gst_regrade_locate(const RegradeFrame *description, const GstVideoFrame *mapped);

/* Whether the buffer's planes hold more than the picture. */
gboolean gst_regrade_is_cropped(GstBuffer *buffer, const GstVideoInfo *info);
