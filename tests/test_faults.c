/* What happens when CUDA is missing or fails. The module in faulty/ stands in for the real one. */
#include "support/harness.h"

#define LARGE                                                                                      \
    video_info("NV12", 2564, 1442, NULL) /* just enough for backend=auto to choose CUDA            \
                                          */

static const char *const injected[] = {"start", "analyse 1", "render 1", "analyse 3", "render 3"};

static void test_auto_carries_on(const void *element)
{
    const GstVideoInfo info = LARGE;
    g_autofree char *on_cpu = g_strconcat(element, " backend=cpu", NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), expected = process_once(on_cpu, &info, in);

    for (gsize fault = 0; fault < G_N_ELEMENTS(injected); fault++) {
        g_setenv("REGRADE_FAULT", injected[fault], TRUE);
        g_autoptr(GstHarness) harness = harness_new(element, &info);
        for (int i = 0; i < 4; i++) {
            g_autoptr(GstBuffer) out = process(harness, in, i);
            g_assert_cmpint(buffer_distance(out, expected, &info), ==, 0);
        }
        g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
        g_assert_true(strstr(warning, "injected") && strstr(warning, "CPU"));
        g_assert_null(harness_pop_text(harness, GST_MESSAGE_WARNING));
    }
}

static int count_errors(GstElement *pipeline, const char *cause)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    int count = 0;

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (GstMessage *message =
             gst_bus_timed_pop_filtered(bus, 120 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
         message;) {
        g_autoptr(GError) error = NULL;
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR &&
            g_str_equal(GST_MESSAGE_SRC_NAME(message), "filter")) {
            gst_message_parse_error(message, &error, NULL);
            g_assert_nonnull(strstr(error->message, cause));
            count++;
        }
        gst_message_unref(message);
        gst_element_set_state(pipeline, GST_STATE_READY);
        message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    }
    g_assert_cmpint(GST_STATE(pipeline), ==, GST_STATE_READY); /* or it hung */
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return count;
}

#define ON_CUDA                                                                                    \
    "videotestsrc num-buffers=6 ! cairunfilter name=filter look=sutro backend=cuda ! fakesink"

static void test_cuda_gives_one_error_and_restarts(void)
{
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(ON_CUDA, NULL));

    for (gsize fault = 0; fault < G_N_ELEMENTS(injected); fault++) {
        g_setenv("REGRADE_FAULT", injected[fault], TRUE);
        g_assert_cmpint(count_errors(pipeline, "injected"), ==, 1);
        g_unsetenv("REGRADE_FAULT");
        g_assert_cmpint(count_errors(pipeline, ""), ==, 0);
    }
}

static gboolean offers_a_pool(const GstVideoInfo *info)
{
    g_autoptr(GstHarness) harness = harness_new("lpfenhance", info);
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    g_autoptr(GstBufferPool) pool = NULL;
    g_autoptr(GstBuffer) buffer = NULL;

    gst_pad_peer_query(harness->srcpad, query);
    if (!gst_query_get_n_allocation_pools(query))
        return FALSE;
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
    g_assert_true(gst_buffer_pool_set_active(pool, TRUE));
    g_assert_cmpint(gst_buffer_pool_acquire_buffer(pool, &buffer, NULL), ==, GST_FLOW_OK);
    g_assert_cmpuint(gst_buffer_get_size(buffer), ==, info->size);
    return gst_buffer_pool_set_active(pool, FALSE);
}

static void test_auto_goes_by_size(void)
{
    const GstVideoInfo large = LARGE, small = video_info("NV12", 2560, 1440, NULL);

    g_unsetenv("REGRADE_FAULT");
    g_assert_true(offers_a_pool(&large));
    g_assert_false(offers_a_pool(&small));
}

static void test_no_cuda_is_no_fault(void)
{
    const GstVideoInfo info = LARGE;
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(ON_CUDA, NULL));

    g_setenv("REGRADE_MODULE_PATH", "/nonexistent", TRUE);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance", &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), out = process(harness, in, 0);
    g_assert_cmpint(buffer_distance(in, out, &info), >, 10);
    g_assert_null(harness_pop_text(harness, GST_MESSAGE_WARNING));
    g_assert_cmpint(count_errors(pipeline, "built or installed without"), ==, 1);
    g_setenv("REGRADE_MODULE_PATH", FAULTY_FOLDER, TRUE);
}

int main(int argc, char **argv)
{
    g_setenv("REGRADE_MODULE_PATH", FAULTY_FOLDER, TRUE);
    harness_init(&argc, &argv);
    add_for_both("/faults/auto-carries-on", test_auto_carries_on);
    g_test_add_func("/faults/cuda-gives-one-error-and-restarts",
                    test_cuda_gives_one_error_and_restarts);
    g_test_add_func("/faults/auto-goes-by-size", test_auto_goes_by_size);
    g_test_add_func("/faults/no-cuda-is-no-fault", test_no_cuda_is_no_fault);
    return harness_run();
}
