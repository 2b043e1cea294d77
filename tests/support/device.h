/* Frames in CUDA memory, through the driver alone. */
#pragma once

#include "harness.h"

#include <cuda.h>

#define ASSERT_CUDA(call) g_assert_cmpint(call, ==, CUDA_SUCCESS)

/* Makes the first device's primary context current until the end of the scope. */
#define ON_THE_GPU() __attribute__((cleanup(gpu_leave), unused)) CUcontext context = gpu_enter()
CUcontext gpu_enter(void);
void gpu_leave(const CUcontext *context);

/* `element` is a description as add_for_both() gives, of which only the name and a look count. */
RegradeStream *stream_like(const char *element, RegradeBackend backend);

/* Describes pixels in host memory that lie as `info` says. */
RegradeFrame frame_at(const GstVideoInfo *info, void *pixels);

typedef struct {
    RegradeFrame frame;
    GstVideoInfo info;
} DeviceFrame;

/* A copy of a buffer, queued on `stream`, which may be NULL. */
DeviceFrame device_frame_new(const GstVideoInfo *info, GstBuffer *buffer, CUstream stream);
/* Waits for its stream, and copies it back. */
GstBuffer *device_frame_read(const DeviceFrame *self);
void device_frame_clear(DeviceFrame *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeviceFrame, device_frame_clear)

/* Analyses the `index`th frame at 30 a second, and renders it in place. */
RegradeReport grade_frame(RegradeStream *stream, const RegradeFrame *frame, int index);
/* Likewise with a copy of a buffer, in host memory. */
GstBuffer *grade_buffer(RegradeStream *stream, const GstVideoInfo *info, GstBuffer *buffer,
                        int index);
