#include "device.h"

CUcontext gpu_enter(void)
{
    CUcontext context = NULL;

    ASSERT_CUDA(cuInit(0));
    ASSERT_CUDA(cuDevicePrimaryCtxRetain(&context, 0));
    ASSERT_CUDA(cuCtxPushCurrent(context));
    return context;
}

void gpu_leave(const CUcontext *context)
{
    CUcontext popped = NULL;

    ASSERT_CUDA(cuCtxPopCurrent(&popped));
    g_assert_true(popped == *context);
    ASSERT_CUDA(cuDevicePrimaryCtxRelease(0));
}

RegradeStream *stream_like(const char *element, RegradeBackend backend)
{
    const RegradeTask task =
        g_str_has_prefix(element, "lpf") ? REGRADE_TASK_ENHANCE : REGRADE_TASK_UNFILTER;
    g_autoptr(GError) error = NULL;
    g_autoptr(RegradeModel) model = regrade_model_load(task, NULL, NULL);
    RegradeStream *stream = regrade_stream_new(model, &(RegradeOptions){backend}, &error);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    g_assert_no_error(error);
    settings.look = strstr(element, "look=") ? strstr(element, "look=") + strlen("look=") : NULL;
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    return stream;
}

#define LAYOUT_NAME(name, ...) #name,

RegradeFrame frame_at(const GstVideoInfo *info, void *pixels)
{
    static const char *const formats[] = {RG_LAYOUTS(LAYOUT_NAME)};
    static const RegradeMatrix matrices[] = {
        [GST_VIDEO_COLOR_MATRIX_FCC] = REGRADE_MATRIX_FCC,
        [GST_VIDEO_COLOR_MATRIX_BT601] = REGRADE_MATRIX_BT601,
        [GST_VIDEO_COLOR_MATRIX_SMPTE240M] = REGRADE_MATRIX_SMPTE240M,
        [GST_VIDEO_COLOR_MATRIX_BT2020] = REGRADE_MATRIX_BT2020,
    };
    RegradeFrame frame = {
        .width = info->width,
        .height = info->height,
        .matrix = matrices[info->colorimetry.matrix],
        .range = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235 ? REGRADE_RANGE_LIMITED
                                                                         : REGRADE_RANGE_FULL,
    };

    while (!g_str_equal(formats[frame.format], GST_VIDEO_INFO_NAME(info)))
        frame.format++;
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
        frame.data[plane] = (char *)pixels + info->offset[plane];
        frame.stride[plane] = info->stride[plane];
    }
    return frame;
}

DeviceFrame device_frame_new(const GstVideoInfo *info, GstBuffer *buffer, CUstream stream)
{
    g_autofree void *pixels = g_malloc(info->size);
    CUdeviceptr address = 0;

    gst_buffer_extract(buffer, 0, pixels, info->size);
    ASSERT_CUDA(cuMemAlloc(&address, info->size));
    ASSERT_CUDA(cuMemcpyHtoDAsync(address, pixels, info->size, stream));

    DeviceFrame self = {frame_at(info, (void *)address), *info};
    self.frame.memory = REGRADE_MEMORY_CUDA;
    self.frame.cuda_stream = stream;
    return self;
}

GstBuffer *device_frame_read(const DeviceFrame *self)
{
    void *pixels = g_malloc(self->info.size);

    ASSERT_CUDA(cuMemcpyDtoHAsync(pixels, (CUdeviceptr)self->frame.data[0], self->info.size,
                                  self->frame.cuda_stream));
    ASSERT_CUDA(cuStreamSynchronize(self->frame.cuda_stream));
    return gst_buffer_new_wrapped(pixels, self->info.size);
}

void device_frame_clear(DeviceFrame *self)
{
    ASSERT_CUDA(cuMemFree((CUdeviceptr)self->frame.data[0]));
}

RegradeReport grade_frame(RegradeStream *stream, const RegradeFrame *frame, int index)
{
    g_autoptr(GError) error = NULL;
    RegradeReport report = {0};

    if (regrade_stream_analyse(stream, frame, index * GST_SECOND / 30, &report, &error) &&
        report.changes_frame)
        regrade_stream_render(stream, frame, frame, &error);
    g_assert_no_error(error);
    return report;
}

GstBuffer *grade_buffer(RegradeStream *stream, const GstVideoInfo *info, GstBuffer *buffer,
                        int index)
{
    void *pixels = g_malloc(info->size);
    const RegradeFrame frame = frame_at(info, pixels);

    gst_buffer_extract(buffer, 0, pixels, info->size);
    grade_frame(stream, &frame, index);
    return gst_buffer_new_wrapped(pixels, info->size);
}
