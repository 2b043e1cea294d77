/* Life in a running pipeline: time, seeks, changes of caps and properties, and threads. */
#include "tests/support/files.h"
#include "tests/support/harness.h"

#include <gst/controller/controller.h>

#define SMALL video_info("NV12", 128, 72, NULL)

static void test_metadata_is_kept(const void *element)
{
    const GstVideoInfo info = SMALL;
    const GstBufferFlags flags =
        GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER | GST_VIDEO_BUFFER_FLAG_TFF;

    for (int shared = 0; shared < 2; shared++) {
        g_autoptr(GstHarness) harness = harness_new(element, &info);
        GstBuffer *in = dim_buffer(&info, 1);

        GST_BUFFER_PTS(in) = 7, GST_BUFFER_DTS(in) = 5, GST_BUFFER_DURATION(in) = 3,
        GST_BUFFER_OFFSET(in) = 11;
        GST_BUFFER_FLAG_SET(in, flags);
        gst_buffer_add_video_region_of_interest_meta(in, "face", 1, 2, 3, 4);
        gst_buffer_add_video_caption_meta(in, GST_VIDEO_CAPTION_TYPE_CEA608_RAW,
                                          (const guint8 *)"ab", 2);
        g_autoptr(GstBuffer) kept = shared ? gst_buffer_ref(in) : NULL;
        g_assert_cmpint(gst_harness_push(harness, in), ==, GST_FLOW_OK);

        g_autoptr(GstBuffer) out =
            gst_harness_try_pull(harness); /* at once: no frame is held back */
        g_assert_true(GST_BUFFER_PTS(out) == 7 && GST_BUFFER_DTS(out) == 5 &&
                      GST_BUFFER_DURATION(out) == 3 && GST_BUFFER_OFFSET(out) == 11);
        g_assert_true(GST_BUFFER_FLAG_IS_SET(out, flags));
        g_assert_nonnull(gst_buffer_get_video_region_of_interest_meta(out));
        g_assert_nonnull(gst_buffer_get_video_caption_meta(out));
        g_assert_true(out != kept);
        g_assert_cmpuint(gst_harness_query_latency(harness), ==, 0);
    }
}

static void test_late_frames_are_dropped(const void *element)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(GstHarness) harness = harness_new(element, &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);

    gst_buffer_unref(process(harness, in, 0));
    gst_harness_push_upstream_event(
        harness, gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND / 4, 0));
    for (int i = 1; i <= 30; i++) {
        GstBuffer *frame = gst_buffer_copy(in);
        GST_BUFFER_PTS(frame) = i * GST_SECOND / 30;
        g_assert_cmpint(gst_harness_push(harness, frame), ==, GST_FLOW_OK);
    }
    g_assert_cmpuint(gst_harness_buffers_in_queue(harness), >=, 10);
    g_assert_cmpuint(gst_harness_buffers_in_queue(harness), <=, 24);
}

static void test_caps_change_while_playing(const void *element)
{
    static const struct {
        const char *format;
        int width, height;
    } steps[] = {{"NV12", 64, 48},
                 {"RGBA", 641, 361},
                 {"YUY2", 33, 17},
                 {"P010_10LE", 1280, 720},
                 {"I420", 64, 48}};
    g_autoptr(GstHarness) harness = harness_new(element, NULL);

    for (int i = 0; i < (int)G_N_ELEMENTS(steps); i++) {
        const GstVideoInfo info =
            video_info(steps[i].format, steps[i].width, steps[i].height, NULL);
        g_autoptr(GstBuffer) in = dim_buffer(&info, (guint32)i),
                             expected = process_once(element, &info, in);

        harness_set_info(harness, &info);
        GST_BUFFER_PTS(in) = i * GST_SECOND;
        g_autoptr(GstBuffer) found = gst_harness_push_and_pull(harness, gst_buffer_ref(in));
        g_autoptr(Picture) a = picture_from_buffer(found, &info),
                           b = picture_from_buffer(expected, &info);
        g_assert_cmpfloat(picture_psnr(a, b), >, 45);
    }
}

/* A scene that brightens and dims a little, so that the smoothing has work to do. */
static GstBuffer *restless_frame(const GstVideoInfo *info, int index)
{
    g_autoptr(Picture) picture =
        scene_new(info->width, info->height, 1, index % 10 < 5 ? 0.3 : 0.36);
    return buffer_from_picture(picture, info);
}

static void test_seek_is_a_fresh_start(const void *element)
{
    const GstVideoInfo info = SMALL;
    g_autofree char *description = g_strconcat(
        element, g_str_has_prefix(element, "cair") ? " look=auto look-hint=sutro" : "", NULL);
    g_autoptr(GstHarness) sought = harness_new(description, &info),
                          fresh = harness_new(description, &info);

    for (int i = 0; i < 18; i++) {
        g_autoptr(GstBuffer) in = restless_frame(&info, i);
        gst_buffer_unref(process(sought, in, i));
    }
    harness_flush(sought);
    for (int i = 100; i < 130; i++) {
        g_autoptr(GstBuffer) in = restless_frame(&info, i), a = process(sought, in, i),
                             b = process(fresh, in, i);
        g_assert_cmpint(buffer_distance(a, b, &info), ==, 0);
    }
}

static void test_missing_and_reversed_time(void)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(GstHarness) timed = harness_new("lpfenhance", &info),
                          untimed = harness_new("lpfenhance", &info);
    g_autoptr(GstHarness) reversed = harness_new("lpfenhance", &info);

    for (int i = 0; i < 40; i++) {
        g_autoptr(GstBuffer) in = restless_frame(&info, i / 4), expected = process(timed, in, i);
        g_autoptr(GstBuffer) without = gst_harness_push_and_pull(untimed, gst_buffer_ref(in));
        g_autoptr(GstBuffer) backwards = process(reversed, in, 100 - i);
        g_assert_cmpint(buffer_distance(without, expected, &info), <=, 1);
        g_assert_cmpint(buffer_distance(backwards, expected, &info), <=, 1);
    }
}

static void test_gaps_and_uneven_time(const void *element)
{
    static const int indices[] = {0, 1, 1, 5, 6, 3000000, 2, 3};
    const GstVideoInfo info = SMALL;
    g_autofree char *description = without_denoising(element);
    g_autoptr(GstHarness) harness = harness_new(description, &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), expected = process_once(description, &info, in);

    for (gsize i = 0; i < G_N_ELEMENTS(indices); i++) {
        GstBuffer *gap = gst_buffer_new();
        g_autoptr(GstBuffer) out = process(harness, in, indices[i]);

        g_assert_cmpint(buffer_distance(out, expected, &info), <=, 1);
        g_assert_true(
            gst_harness_push_event(harness, gst_event_new_gap(indices[i] * GST_SECOND / 30, 1)));
        GST_BUFFER_FLAG_SET(gap, GST_BUFFER_FLAG_GAP);
        g_autoptr(GstBuffer) passed = gst_harness_push_and_pull(harness, gap);
        g_assert_true(GST_BUFFER_FLAG_IS_SET(passed, GST_BUFFER_FLAG_GAP));
    }
}

static void test_strength_follows_a_controller(const void *element)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(GstHarness) harness = harness_new(element, &info);
    g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);
    GstObject *filter = GST_OBJECT(harness_filter(harness));
    int last = -1;

    g_object_set(source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 0, 0);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), GST_SECOND, 1);
    gst_object_add_control_binding(filter,
                                   gst_direct_control_binding_new(filter, "strength", source));
    for (int i = 0; i <= 30; i += 10) {
        g_autoptr(GstBuffer) out = process(harness, in, i);
        const int distance = buffer_distance(in, out, &info);
        g_assert_true(i ? distance > last : distance == 0);
        last = distance;
    }
}

static void test_adjustments_follow_a_controller(void)
{
    static const char *const names[] = {"exposure", "shadows", "warmth", "tint", "saturation"};
    const GstVideoInfo info = SMALL;
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);

    for (gsize name = 0; name < G_N_ELEMENTS(names); name++) {
        g_autoptr(GstHarness) harness = harness_new("lpfenhance name=filter sensitivity=0", &info);
        g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
        GstObject *filter = GST_OBJECT(harness_filter(harness));

        gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 0, 0);
        gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), GST_MSECOND, 1);
        gst_object_add_control_binding(
            filter, gst_direct_control_binding_new_absolute(filter, names[name], source));
        g_autoptr(GstBuffer) first = process(harness, in, 0), second = process(harness, in, 1);
        g_assert_cmpint(buffer_distance(in, first, &info), ==, 0);
        g_assert_cmpint(buffer_distance(in, second, &info), >, 2);
    }
}

static void test_hold_keeps_the_grade(void)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(GstHarness) harness = harness_new("lpfenhance name=filter", &info);
    g_autoptr(Picture) bright = scene_new(info.width, info.height, 2, 0.7);
    g_autoptr(GstBuffer) dim = dim_buffer(&info, 1), other = buffer_from_picture(bright, &info);
    g_autoptr(GstBuffer) before = process(harness, dim, 0),
                         alone = process_once("lpfenhance", &info, other);

    g_object_set(harness_filter(harness), "hold", TRUE, NULL);
    for (int i = 1; i < 60; i++) {
        g_autoptr(GstBuffer) held = process(harness, other, i);
        g_assert_cmpint(buffer_distance(held, alone, &info), >, 20);
    }
    harness_flush(harness);
    g_autoptr(GstBuffer) after = process(harness, dim, 60);
    g_assert_cmpint(buffer_distance(before, after, &info), ==, 0);

    g_object_set(harness_filter(harness), "hold", FALSE, NULL);
    for (int i = 61; i < 180; i++)
        gst_buffer_unref(process(harness, other, i));
    g_autoptr(GstBuffer) released = process(harness, other, 180);
    g_assert_cmpint(buffer_distance(released, alone, &info), <=, 3);
}

static void test_max_gain_limits_brightening(void)
{
    const GstVideoInfo info = video_info("RGBA", 128, 72, NULL);
    g_autoptr(Picture) picture = scene_new(128, 72, 1, 0.2);
    g_autoptr(GstBuffer) in = buffer_from_picture(picture, &info);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance name=filter", &info);
    g_autoptr(GstBuffer) free_out = process(harness, in, 0);
    g_autoptr(Picture) unlimited = picture_from_buffer(free_out, &info);

    g_assert_cmpfloat(picture_brightness(unlimited, WHOLE) / picture_brightness(picture, WHOLE), >,
                      2.5);
    g_object_set(harness_filter(harness), "max-gain", 1.5, NULL);
    for (int i = 1; i < 120; i++)
        gst_buffer_unref(process(harness, in, i));
    g_autoptr(GstBuffer) out = process(harness, in, 120);
    g_autoptr(Picture) limited = picture_from_buffer(out, &info);
    g_assert_cmpfloat_with_epsilon(
        picture_brightness(limited, WHOLE) / picture_brightness(picture, WHOLE), 1.4, 0.11);
}

static void test_views(const void *element)
{
    const GstVideoInfo info = video_info("RGBA", 128, 72, NULL);
    const Box left = {0, 0, 0.5, 1}, right = {0.5, 0, 1, 1};
    g_autoptr(GstHarness) harness = harness_new(element, &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);
    g_autoptr(Picture) input = picture_from_buffer(in, &info);
    Picture *views[3];

    for (int view = 0; view < 3; view++) {
        g_object_set(harness_filter(harness), "view", view, NULL);
        g_autoptr(GstBuffer) out = process(harness, in, view);
        views[view] = picture_from_buffer(out, &info);
    }
    g_assert_cmpfloat(picture_shift(views[1], left, input, left), ==, 0);
    g_assert_cmpfloat(picture_shift(views[1], right, views[0], right), <, 0.1);
    g_assert_cmpfloat(picture_psnr(views[2], views[0]), <, 30);
    for (int view = 0; view < 3; view++)
        picture_free(views[view]);
}

static void test_model_changes_while_playing(void)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(RegradeModel) blank = blank_model("lpf-video");
    g_autofree char *good = model_file("blank", blank),
                    *bad = temporary_file("bad", "not a model at all", -1);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance name=filter denoise=0", &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), first = process(harness, in, 0);

    g_object_set(harness_filter(harness), "model", bad, NULL);
    gst_buffer_unref(process(harness, in, 1));
    g_autoptr(GstBuffer) third = process(harness, in, 2);
    g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
    g_assert_nonnull(strstr(warning, bad));
    g_assert_null(harness_pop_text(harness, GST_MESSAGE_WARNING));
    g_assert_cmpint(buffer_distance(first, third, &info), ==, 0);

    g_object_set(harness_filter(harness), "model", good, NULL);
    g_autoptr(GstBuffer) fourth = process(harness, in, 3);
    g_assert_cmpint(buffer_distance(in, fourth, &info), ==, 0);
}

static void assert_look(GstHarness *harness, const char *expected)
{
    g_autofree char *look = NULL;

    g_object_get(harness_filter(harness), "detected-look", &look, NULL);
    g_assert_cmpstr(look, ==, expected);
}

static void test_look_changes_while_playing(void)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(GstHarness) harness = harness_new("cairunfilter name=filter look=\" XPro2 \"", &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), first = process(harness, in, 0);

    assert_look(harness, "xpro2");
    g_object_set(harness_filter(harness), "look", "nonsense", NULL);
    g_autoptr(GstBuffer) second = process(harness, in, 1);
    g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
    g_assert_nonnull(strstr(warning, "nonsense"));
    g_assert_cmpint(buffer_distance(first, second, &info), ==, 0);

    g_object_set(harness_filter(harness), "look", "NONE", NULL);
    g_autoptr(GstBuffer) third = gst_harness_push_and_pull(harness, gst_buffer_ref(in));
    assert_look(harness, "none");
    g_assert_true(third == in); /* not even copied */
}

static void test_messages_and_interval(void)
{
    const GstVideoInfo info = SMALL;
    g_autoptr(GstHarness) harness = harness_new("lpfenhance post-messages=true interval=10", &info);
    g_autoptr(GstBus) bus = gst_element_get_bus(harness->element);
    g_autoptr(GstBuffer) first = dim_buffer(&info, 1), second = dim_buffer(&info, 2);

    for (int i = 0; i < 30; i++) {
        gst_buffer_unref(process(harness, i < 14 ? first : second, i));
        g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT);
        double cut = 0;

        g_assert_cmpint(message != NULL, ==, i == 0 || i == 10 || i == 14 || i == 24);
        if (message)
            g_assert_true(
                gst_structure_get_double(gst_message_get_structure(message), "cut", &cut));
        g_assert_cmpint(cut > 0.9, ==, i == 14);
    }
}

/* The number of this process's threads, and how many of them are not asleep. */
static int count_threads(int *awake)
{
    g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
    int count = 0;

    *awake = 0;
    for (const char *name; (name = g_dir_read_name(tasks)); count++) {
        g_autofree char *path = g_build_filename("/proc/self/task", name, "status", NULL),
                        *status = NULL;
        *awake += g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "State:\tR");
    }
    return count;
}

static void test_threads(const void *element)
{
    const GstVideoInfo info = video_info("NV12", 1280, 720, NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), expected = NULL;
    int awake = 0;

    g_thread_join(
        g_thread_new(NULL, (GThreadFunc)g_strdup, NULL)); /* a sanitizer then starts its own */
    const int before = count_threads(&awake);

    for (int threads = 1; threads <= 3; threads++) {
        g_autofree char *description =
            g_strdup_printf("%s threads=%d", (const char *)element, threads);
        g_autoptr(GstHarness) harness = harness_new(description, &info);
        g_autoptr(GstBuffer) out = process(harness, in, 0);

        /* Workers soon fall asleep and stay so, and ended threads soon vanish. */
        for (int tries = 0; count_threads(&awake) >= before + threads || awake > 1; tries++) {
            g_assert_cmpint(tries, <, 10000);
            g_usleep(1000);
        }
        expected = expected ? expected : gst_buffer_ref(out);
        g_assert_cmpint(buffer_distance(out, expected, &info), ==, 0);
    }
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    add_for_both("/live/threads", test_threads);
    add_for_both("/live/metadata-is-kept", test_metadata_is_kept);
    add_for_both("/live/late-frames-are-dropped", test_late_frames_are_dropped);
    add_for_both("/live/caps-change-while-playing", test_caps_change_while_playing);
    add_for_both("/live/seek-is-a-fresh-start", test_seek_is_a_fresh_start);
    add_for_both("/live/gaps-and-uneven-time", test_gaps_and_uneven_time);
    add_for_both("/live/strength-follows-a-controller", test_strength_follows_a_controller);
    add_for_both("/live/views", test_views);
    g_test_add_func("/live/missing-and-reversed-time", test_missing_and_reversed_time);
    g_test_add_func("/live/adjustments-follow-a-controller", test_adjustments_follow_a_controller);
    g_test_add_func("/live/hold-keeps-the-grade", test_hold_keeps_the_grade);
    g_test_add_func("/live/max-gain-limits-brightening", test_max_gain_limits_brightening);
    g_test_add_func("/live/model-changes-while-playing", test_model_changes_while_playing);
    g_test_add_func("/live/look-changes-while-playing", test_look_changes_while_playing);
    g_test_add_func("/live/messages-and-interval", test_messages_and_interval);
    return harness_run();
}
