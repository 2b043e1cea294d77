/* Watches a PipeWire camera, as a call would.
 *
 *     watch NODE [CAPS]
 *
 * For each YUY2 frame it prints: microseconds, the size, the mean luma of the left half and of the
 * right, and the mean of Cr less Cb. */
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>

static void describe(GstSample *sample, gint64 time)
{
    GstVideoInfo info;
    GstMapInfo map;
    double luma[2] = {0}, warmth = 0;

    g_assert_true(gst_video_info_from_caps(&info, gst_sample_get_caps(sample)));
    g_assert_true(gst_buffer_map(gst_sample_get_buffer(sample), &map, GST_MAP_READ));
    g_assert_cmpuint(map.size, ==, info.size);
    for (int y = 0; y < info.height; y++) {
        for (int x = 0; x < info.width; x += 2) {
            const guint8 *pair = map.data + y * info.stride[0] + 2 * x;
            luma[x >= info.width / 2] += pair[0] + pair[2];
            warmth += pair[3] - pair[1];
        }
    }
    gst_buffer_unmap(gst_sample_get_buffer(sample), &map);

    const double half = info.width * info.height / 2.0;
    g_print("%" G_GINT64_FORMAT " %dx%d %.1f %.1f %.1f\n", time, info.width, info.height,
            luma[0] / half, luma[1] / half, warmth / half);
}

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    g_autoptr(GstElement) pipeline =
        gst_parse_launch("pipewiresrc name=source ! appsink name=sink sync=false", NULL);
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstCaps) caps = gst_caps_from_string(argc > 2 ? argv[2] : "video/x-raw,format=YUY2");

    g_object_set(source, "target-object", argv[1], NULL);
    g_object_set(sink, "caps", caps, NULL);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (;;) {
        g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
        if (!sample)
            return EXIT_FAILURE;
        describe(sample, g_get_monotonic_time());
    }
}
