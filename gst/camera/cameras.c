#include "cameras.h"

#include "elements.h"
#include "error.h"
#include "outputs/output.h"

#include <sys/stat.h>

GstDeviceMonitor *cameras_monitor(void)
{
    static GstDeviceMonitor *monitor;

    if (!monitor) {
        monitor = gst_device_monitor_new();
        gst_device_monitor_add_filter(monitor, "Video/Source", NULL);
        if (!missing_package("pipewiresrc") || !missing_package("v4l2src"))
            gst_device_monitor_start(monitor);
    }
    return monitor;
}

/* The providers have different keys for the same fact. Empty if the camera has neither. */
static const char *property(GstDevice *camera, const char *pipewire_key, const char *v4l2_key)
{
    g_autoptr(GstStructure) properties = gst_device_get_properties(camera);
    const char *value = properties ? gst_structure_get_string(properties, pipewire_key) : NULL;

    if (properties && !value && v4l2_key)
        value = gst_structure_get_string(properties, v4l2_key);
    return g_intern_string(value ? value : "");
}

const char *camera_path(GstDevice *camera)
{
    return property(camera, "api.v4l2.path", "device.path");
}

const char *camera_port(GstDevice *camera)
{
    return property(camera, "node.name", "v4l2.device.bus_info");
}

const char *camera_name(GstDevice *camera)
{
    g_autofree char *name = gst_device_get_display_name(camera);

    return g_intern_string(name);
}

static gboolean is_at(GstDevice *camera, const char *path)
{
    struct stat own, other;

    return path && !stat(camera_path(camera), &own) && !stat(path, &other) &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static gboolean is_ours(GstDevice *camera, const char *loopback)
{
    return g_str_equal(camera_name(camera), OUTPUT_NAME) || is_at(camera, loopback) ||
           g_str_equal(property(camera, "api.v4l2.cap.card", "v4l2.device.card"), OUTPUT_NAME);
}

gboolean camera_is_from_pipewire(GstDevice *camera)
{
    return *property(camera, "media.class", NULL) != '\0';
}

/* A shared screen can be a Video/Source too. */
static gboolean has_camera_role(GstDevice *device)
{
    return !camera_is_from_pipewire(device) ||
           g_str_equal(property(device, "media.role", NULL), "Camera");
}

static gboolean is_camera(GstDevice *device)
{
    g_auto(Mode) mode = mode_choose(device, 0, 0);

    return mode.caps && has_camera_role(device);
}

static gboolean is_virtual(GstDevice *camera)
{
    const char *driver = property(camera, "api.v4l2.cap.driver", "v4l2.device.driver");

    return g_str_equal(driver, LOOPBACK_DRIVER) || !*property(camera, "device.api", NULL);
}

/* The providers' own order changes from run to run. */
static int compare(const void *first, const void *second)
{
    GstDevice *a = *(GstDevice *const *)first, *b = *(GstDevice *const *)second;
    int order = is_virtual(a) - is_virtual(b);

    if (!order)
        order = strverscmp(camera_path(a), camera_path(b));
    return order ? order : strverscmp(camera_name(a), camera_name(b));
}

GPtrArray *cameras_list(const char *loopback, GError **error)
{
    g_autolist(GstDevice) devices = gst_device_monitor_get_devices(cameras_monitor());
    g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func(gst_object_unref);
    const char *const sources[] = {"pipewiresrc", "v4l2src"};

    for (const GList *device = devices; device; device = device->next)
        if (is_camera(device->data) && !is_ours(device->data, loopback))
            g_ptr_array_add(cameras, gst_object_ref(device->data));
    g_ptr_array_sort(cameras, compare);
    if (cameras->len)
        return g_steal_pointer(&cameras);

    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        if (missing_package(sources[i]))
            return FAIL_NULL("No camera was found. Plug one in, or install %s to look further",
                             missing_package(sources[i]));

    g_autoptr(GError) no_pipewire = NULL;
    pipewire_check(&no_pipewire);
    return FAIL_NULL("No camera was found. Plug one in; if one is, join the group \"video\"%s%s",
                     no_pipewire ? ". Also: " : "", no_pipewire ? no_pipewire->message : "");
}

gboolean cameras_have_our_node(void)
{
    g_autolist(GstDevice) devices = gst_device_monitor_get_devices(cameras_monitor());

    for (const GList *device = devices; device; device = device->next)
        if (g_str_equal(camera_port(device->data), OUTPUT_NODE))
            return TRUE;
    return FALSE;
}

GstDevice *cameras_find(const GPtrArray *cameras, const char *choice, GError **error)
{
    guint64 number = 1;
    GstDevice *partly = NULL;

    if (!choice || g_ascii_string_to_unsigned(choice, 10, 1, cameras->len, &number, NULL))
        return cameras->pdata[number - 1];
    for (guint i = 0; i < cameras->len; i++) {
        GstDevice *camera = cameras->pdata[i];

        if (is_at(camera, choice) || g_str_equal(camera_name(camera), choice))
            return camera;
        /* A digit that is no camera's number would match the 4 or the 2 of "(V4L2)". */
        if (!partly && strlen(choice) > 1 && strcasestr(camera_name(camera), choice))
            partly = camera;
    }
    return partly ? partly : FAIL_NULL("There is no camera \"%s\"; --list shows them", choice);
}

gboolean camera_is_like(GstDevice *camera, const char *name, const Mode *mode)
{
    g_autoptr(GstCaps) caps = gst_device_get_caps(camera);

    /* PipeWire may announce a camera before its modes. */
    return g_str_equal(camera_name(camera), name) && has_camera_role(camera) &&
           (!caps || gst_caps_is_empty(caps) || gst_caps_can_intersect(caps, mode->caps));
}
