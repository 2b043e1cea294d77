/* Serves one pipeline over RTSP on the loopback address, and prints its URL. */
#include <gst/rtsp-server/rtsp-server.h>

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    g_autoptr(GstRTSPServer) server = gst_rtsp_server_new();
    g_autoptr(GstRTSPMountPoints) mounts = gst_rtsp_server_get_mount_points(server);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    GstRTSPMediaFactory *factory = gst_rtsp_media_factory_new();

    g_assert_cmpint(argc, ==, 2);
    gst_rtsp_server_set_address(server, "127.0.0.1");
    gst_rtsp_server_set_service(server, "0");
    gst_rtsp_media_factory_set_launch(factory, argv[1]);
    gst_rtsp_media_factory_set_protocols(factory, GST_RTSP_LOWER_TRANS_TCP);
    gst_rtsp_mount_points_add_factory(mounts, "/camera", factory);
    g_assert_cmpuint(gst_rtsp_server_attach(server, NULL), >, 0);
    g_print("rtsp://127.0.0.1:%d/camera\n", gst_rtsp_server_get_bound_port(server));
    g_main_loop_run(loop);
    return 0;
}
