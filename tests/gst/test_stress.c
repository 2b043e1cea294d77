/* Long runs, and changes from other threads. With `-m slow`: a million frames and a thousand
 * starts. */
#include "tests/support/files.h"
#include "tests/support/harness.h"

#include <malloc.h>

enum {
    MOST_GROWTH = 256 << 10 /* bytes; a leak of one small block per frame or per start is more */
};

static gint64 heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (gint64)(heap.uordblks + heap.hblkhd);
}

static void test_soak(const void *element)
{
    static const char *const formats[] = {"NV12", "RGBA", "YUY2", "P010_10LE"};
    const int frames = g_test_slow() ? 1000000 : 6000, per_round = 500;
    g_autofree char *description = g_strconcat(
        element, g_str_has_prefix(element, "cair") ? " look=auto look-hint=sutro" : "", NULL);
    g_autoptr(GstHarness) harness = harness_new(description, NULL);
    gint64 settled = 0;

    for (int round = 0; round < frames / per_round; round++) {
        const GstVideoInfo info =
            video_info(formats[round % 4], 32 + round % 4, 24 + round % 2, NULL);
        g_autoptr(GstBuffer) first = dim_buffer(&info, 1), second = dim_buffer(&info, 2);

        harness_set_info(harness, &info);
        for (int i = 0; i < per_round; i++) {
            if (i % 200 == 199)
                harness_flush(harness);
            GstBuffer *in = gst_buffer_copy(i % 120 < 60 ? first : second);
            GST_BUFFER_PTS(in) = i * GST_SECOND / 30;
            gst_buffer_unref(gst_harness_push_and_pull(harness, in));
        }
        for (GstEvent *event; (event = gst_harness_try_pull_event(harness)) ||
                              (event = gst_harness_try_pull_upstream_event(harness));)
            gst_event_unref(event);
        settled = round == 3 ? heap_in_use() : settled;
    }
    g_assert_cmpuint(gst_harness_buffers_received(harness), ==, frames);
    g_assert_cmpint(heap_in_use() - settled, <, MOST_GROWTH);
}

static void count_frame(G_GNUC_UNUSED GstElement *sink, G_GNUC_UNUSED GstBuffer *buffer,
                        G_GNUC_UNUSED GstPad *pad, void *count)
{
    g_atomic_int_inc((int *)count);
}

static GstElement *counting_pipeline(const char *element, int frames, int *count)
{
    g_autofree char *description = g_strdup_printf(
        "videotestsrc num-buffers=%d pattern=ball foreground-color=0xff303820 "
        "background-color=0xff100810 ! "
        "video/x-raw,width=160,height=130 ! %s threads=2 ! fakesink name=sink signal-handoffs=true",
        frames, element);
    GstElement *pipeline = gst_object_ref_sink(gst_parse_launch(description, NULL));
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");

    g_signal_connect(sink, "handoff", G_CALLBACK(count_frame), count);
    return pipeline;
}

static void play_to_the_end(GstElement *pipeline)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    g_assert_cmpint(GST_MESSAGE_TYPE(message), ==, GST_MESSAGE_EOS);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void test_starts_and_stops(const void *element)
{
    const int cycles = g_test_slow() ? 1000 : 40;
    int count = 0;
    g_autoptr(GstElement) pipeline = counting_pipeline(element, 3, &count);
    gint64 settled = 0;

    for (int cycle = 0; cycle < cycles; cycle++) {
        play_to_the_end(pipeline);
        settled = cycle == 10 ? heap_in_use() : settled;
    }
    g_assert_cmpint(g_atomic_int_get(&count), ==, cycles * 3L);
    g_assert_cmpint(heap_in_use() - settled, <, MOST_GROWTH);
}

typedef struct {
    GstElement *filter;
    char *model, *grade;
    int stop;
} Meddler;

/* Sets each property in turn to a value that is good, or that only costs a warning, and reads it.
 */
static void *meddle(void *data)
{
    Meddler *meddler = data;
    const char *const values[][3] = {{"strength", "0", "0.7"},
                                     {"smoothing", "0", "1"},
                                     {"interval", "1", "0"},
                                     {"hold", "true", "false"},
                                     {"threads", "1", "2"},
                                     {"view", "split", "heatmap"},
                                     {"post-messages", "true", "false"},
                                     {"max-gain", "2", "8"},
                                     {"look", "none", "auto"},
                                     {"look-hint", "none", "auto"},
                                     {"model", meddler->model, ""},
                                     {"grade-file", meddler->grade, ""},
                                     {"backend", "cpu", "auto"},
                                     {"device", "0", "-1"},
                                     {"detected-look"},
                                     {"confidence"}};

    for (guint turn = 0; !g_atomic_int_get(&meddler->stop); turn++) {
        const char *const *row = values[turn % G_N_ELEMENTS(values)];
        g_auto(GValue) value = G_VALUE_INIT;

        if (!g_object_class_find_property(G_OBJECT_GET_CLASS(meddler->filter), row[0]))
            continue;
        if (row[1])
            gst_util_set_object_arg(G_OBJECT(meddler->filter), row[0],
                                    row[1 + turn / G_N_ELEMENTS(values) % 2]);
        g_object_get_property(G_OBJECT(meddler->filter), row[0], &value);
        g_usleep(200);
    }
    return NULL;
}

static void test_changes_from_other_threads(const void *element)
{
    const gboolean unfilter = g_str_has_prefix(element, "cair");
    int count = 0;
    g_autoptr(GstElement) pipeline =
        counting_pipeline(unfilter ? "cairunfilter name=filter" : element, 300, &count);
    g_autoptr(GstElement) filter = gst_bin_get_by_name(GST_BIN(pipeline), "filter");
    g_autoptr(RegradeModel) model = blank_model(unfilter ? "cair-video" : "lpf-video");
    g_autofree char *model_path = model_file("model", model);
    g_autofree char *grade = temporary_file(
        "grade", "{\"regrade-grade\": 1, \"matrix\": [[1,0,0,0],[0,0,0,0],[0,0,0,0]]}", -1);
    Meddler meddler = {filter, model_path, grade};
    GThread *thread = g_thread_new("meddler", meddle, &meddler);

    for (int i = 0; i < 40; i++) {
        gst_element_set_state(pipeline,
                              i % 2 ? GST_STATE_PLAYING : (GstState)(GST_STATE_NULL + i / 2 % 3));
        g_usleep(5000);
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
    g_atomic_int_set(&count, 0);
    play_to_the_end(pipeline);
    g_atomic_int_set(&meddler.stop, TRUE);
    g_thread_join(thread);
    g_assert_cmpint(g_atomic_int_get(&count), ==, 300);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    add_for_both("/stress/soak", test_soak);
    add_for_both("/stress/starts-and-stops", test_starts_and_stops);
    add_for_both("/stress/changes-from-other-threads", test_changes_from_other_threads);
    return harness_run();
}
