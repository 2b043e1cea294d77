/* libregrade on frames in CUDA memory, against the CPU. It needs a GPU or the emulator. */
#include "tests/support/device.h"

static void assert_matches(const DeviceFrame *frame, GstBuffer *in, GstBuffer *expected)
{
    g_autoptr(GstBuffer) found = device_frame_read(frame);

    g_assert_cmpint(buffer_distance(expected, found, &frame->info), <=, one_level(&frame->info));
    g_assert_cmpint(buffer_distance(in, found, &frame->info), >, 3);
}

/* The thumbnails, whole and between bars, in formats that cudaupload lacks too. */
static void test_every_format(void)
{
    ON_THE_GPU();
    g_autoptr(RegradeStream) cpu = stream_like("lpfenhance", REGRADE_BACKEND_CPU),
                             gpu = stream_like("lpfenhance", REGRADE_BACKEND_AUTO);

    for (int i = 0; i < RG_LAYOUT_COUNT; i++) {
        const GstVideoInfo plain = video_info(all_formats[i], 67, 41, NULL);
        const GstVideoInfo info =
            GST_VIDEO_INFO_IS_YUV(&plain)
                ? video_info(all_formats[i], 67, 41, all_colorimetries[i % COLORIMETRIES])
                : plain;
        g_autoptr(GstBuffer) in = eventful_buffer(&info, 15),
                             expected = grade_buffer(cpu, &info, in, 0);
        g_auto(DeviceFrame) frame = device_frame_new(&info, in, NULL);

        g_assert_cmpint(grade_frame(gpu, &frame.frame, 0).backend, ==, REGRADE_BACKEND_CUDA);
        assert_matches(&frame, in, expected);
        regrade_stream_reset(cpu);
        regrade_stream_reset(gpu);
    }
}

/* Long enough for every level to be measured again from its history. */
static void test_denoising(void)
{
    const GstVideoInfo info = video_info("YUY2", 75, 43, NULL);
    g_autoptr(Picture) scene = scene_new(info.width, info.height, 1, 0.25);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;
    ON_THE_GPU();
    g_autoptr(RegradeStream) cpu = stream_like("lpfenhance", REGRADE_BACKEND_CPU),
                             plain = stream_like("lpfenhance", REGRADE_BACKEND_CPU),
                             gpu = stream_like("lpfenhance", REGRADE_BACKEND_AUTO);

    settings.denoise = 0;
    g_assert_true(regrade_stream_configure(plain, &settings, NULL));
    for (int i = 0; i < 13; i++) {
        g_autoptr(Picture) noisy = picture_with_noise(scene, 3, (guint32)i);
        g_autoptr(GstBuffer) in = buffer_from_picture(noisy, &info),
                             expected = grade_buffer(cpu, &info, in, i),
                             grainy = grade_buffer(plain, &info, in, i);
        g_auto(DeviceFrame) frame = device_frame_new(&info, in, NULL);

        grade_frame(gpu, &frame.frame, i);
        assert_matches(&frame, grainy, expected);
    }
}

/* Each render is left running, and the next frame, on another stream, changes the grade. */
static void test_frames_on_several_streams(void)
{
    enum { FRAMES = 4 };
    const GstVideoInfo info = video_info("NV12", 66, 38, NULL);
    ON_THE_GPU();
    g_autoptr(RegradeStream) cpu = stream_like("lpfenhance", REGRADE_BACKEND_CPU),
                             gpu = stream_like("lpfenhance", REGRADE_BACKEND_AUTO);
    DeviceFrame frames[FRAMES];
    CUstream streams[FRAMES];

    for (int i = 0; i < FRAMES; i++) {
        g_autoptr(GstBuffer) in = eventful_buffer(&info, i);
        ASSERT_CUDA(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
        frames[i] = device_frame_new(&info, in, streams[i]);
        grade_frame(gpu, &frames[i].frame, i);
    }
    for (int i = 0; i < FRAMES; i++) {
        g_autoptr(GstBuffer) in = eventful_buffer(&info, i),
                             expected = grade_buffer(cpu, &info, in, i);
        assert_matches(&frames[i], in, expected);
        device_frame_clear(&frames[i]);
        ASSERT_CUDA(cuStreamDestroy(streams[i]));
    }
}

static void *run_video(void *element)
{
    const GstVideoInfo info = video_info("NV12", 66, 38, NULL);
    ON_THE_GPU();
    g_autoptr(RegradeStream) cpu = stream_like(element, REGRADE_BACKEND_CPU),
                             gpu = stream_like(element, REGRADE_BACKEND_AUTO);

    for (int i = 1; i < 4; i++) {
        g_autoptr(GstBuffer) in = eventful_buffer(&info, i),
                             expected = grade_buffer(cpu, &info, in, i);
        g_auto(DeviceFrame) frame = device_frame_new(&info, in, NULL);

        grade_frame(gpu, &frame.frame, i);
        assert_matches(&frame, in, expected);
        ASSERT_CUDA(cuCtxSynchronize()); /* which must not disturb the others */
    }
    return NULL;
}

/* They share the context, and those of one model its kernels and weights. */
static void test_videos_in_several_threads(void)
{
    GThread *threads[4];

    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("video", run_video, i % 2 ? "lpfenhance" : "cair look=sutro");
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
}

/* Something moves, the light rises, there is a cut and a cut back, and all under the adjustments.
 */
static void test_changing_light(void)
{
    static const struct {
        guint32 seed;
        double exposure, box;
    } script[] = {{1, 0.25, 0.1}, {1, 0.25, 0.3}, {1, 0.25, 0.5}, {1, 0.6, 0.5}, {1, 0.6, 0.5},
                  {2, 0.4, 0.1},  {3, 0.3, 0.7},  {1, 0.6, 0.5},  {1, 0, 0.5},   {1, 0, 0.5}};
    const GstVideoInfo info = video_info("NV12", 66, 38, NULL);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;
    ON_THE_GPU();
    g_autoptr(RegradeStream) cpu = stream_like("lpfenhance", REGRADE_BACKEND_CPU),
                             gpu = stream_like("lpfenhance", REGRADE_BACKEND_AUTO);

    settings.interval = 2;
    settings.exposure = settings.shadows = settings.warmth = settings.tint = 0.2;
    settings.saturation = -0.3;
    g_assert_true(regrade_stream_configure(cpu, &settings, NULL) &&
                  regrade_stream_configure(gpu, &settings, NULL));
    for (int i = 0; i < (int)G_N_ELEMENTS(script); i++) {
        g_autoptr(Picture) picture = scene_new(66, 38, script[i].seed, script[i].exposure);
        picture_fill(picture, (Box){script[i].box, 0.4, script[i].box + 0.2, 1},
                     (const guint8[]){0, 0, 0});
        g_autoptr(GstBuffer) in = buffer_from_picture(picture, &info),
                             expected = grade_buffer(cpu, &info, in, i);
        g_auto(DeviceFrame) frame = device_frame_new(&info, in, NULL);

        grade_frame(gpu, &frame.frame, i);
        g_autoptr(GstBuffer) found = device_frame_read(&frame);
        g_assert_cmpint(buffer_distance(expected, found, &info), <=, 1);
    }
}

static void test_no_model(void)
{
    const GstVideoInfo info = video_info("NV12", 66, 38, NULL);
    const RegradeGrade grade = {.matrix = {{0.5f}, {0, 0.2f}}};
    ON_THE_GPU();
    g_autoptr(RegradeStream) stream = regrade_stream_new(NULL, NULL, NULL);

    for (int i = 0; i < 3; i++) {
        g_autoptr(GstBuffer) in = eventful_buffer(&info, i);
        g_auto(DeviceFrame) frame = device_frame_new(&info, in, NULL);
        g_assert_cmpint(grade_frame(stream, &frame.frame, i).cut > 0, ==, i == 2);
    }

    g_autoptr(RegradeStream) cpu = regrade_stream_new(NULL, NULL, NULL);
    g_assert_true(regrade_stream_set_grade(cpu, &grade, NULL));
    g_autoptr(GstBuffer) in = eventful_buffer(&info, 0), expected = grade_buffer(cpu, &info, in, 0);
    g_auto(DeviceFrame) frame = device_frame_new(&info, in, NULL);
    g_assert_true(regrade_grade_apply(&grade, &frame.frame, &frame.frame, NULL, NULL, NULL));
    assert_matches(&frame, in, expected);
}

static void test_rows_upside_down(void)
{
    const GstVideoInfo info = video_info("RGBA", 66, 38, NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), cpu = NULL, gpu = NULL;

    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        g_autoptr(RegradeStream) stream =
            stream_like("lpfenhance", on_gpu ? REGRADE_BACKEND_CUDA : REGRADE_BACKEND_CPU);
        char *pixels = g_malloc(info.size);
        RegradeFrame frame = frame_at(&info, pixels + info.size - info.stride[0]);

        gst_buffer_extract(in, 0, pixels, info.size);
        frame.stride[0] *= -1;
        frame.orientation = REGRADE_FLIP_VERTICAL;
        g_assert_true(grade_frame(stream, &frame, 0).changes_frame);
        *(on_gpu ? &gpu : &cpu) = gst_buffer_new_wrapped(pixels, info.size);
    }
    g_assert_cmpint(buffer_distance(cpu, gpu, &info), <=, 1);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/device/every-format-matches-the-cpu", test_every_format);
    g_test_add_func("/device/denoising-matches-the-cpu", test_denoising);
    g_test_add_func("/device/frames-on-several-streams", test_frames_on_several_streams);
    g_test_add_func("/device/videos-in-several-threads", test_videos_in_several_threads);
    g_test_add_func("/device/changing-light", test_changing_light);
    g_test_add_func("/device/no-model", test_no_model);
    g_test_add_func("/device/rows-upside-down", test_rows_upside_down);
    return harness_run();
}
