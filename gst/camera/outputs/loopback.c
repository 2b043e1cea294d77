/* A v4l2loopback device, for programs that do not take cameras from PipeWire.
 *
 * Debian 12's driver does not tell its writer of readers, so they are counted with inotify. */
#include "error.h"
#include "output.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glob.h>
#include <linux/videodev2.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#define MAKE_ONE "\"sudo modprobe v4l2loopback exclusive_caps=1 card_label=" OUTPUT_NAME "\""

/* A program that only lists cameras has closed the device again by then. */
enum { SETTLE_MS = 200 };

typedef struct {
    Output output;
    gsize frame_bytes;
    int device, inotify, device_watch;
    char *path;  /* with no links in it */
    int readers; /* that have opened it since the start */
    guint source, settling;
} Loopback;

static gboolean is_loopback(int device, struct v4l2_capability *capability)
{
    return !ioctl(device, VIDIOC_QUERYCAP, capability) &&
           g_str_equal((const char *)capability->driver, LOOPBACK_DRIVER);
}

char *loopback_find(void)
{
    glob_t paths = {0};
    char *found = NULL;

    glob("/dev/video*", 0, NULL, &paths);
    for (gsize i = 0; i < paths.gl_pathc && !found; i++) {
        const int device = open(paths.gl_pathv[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        struct v4l2_capability capability;

        if (device < 0)
            continue;
        if (is_loopback(device, &capability) &&
            g_str_equal((const char *)capability.card, OUTPUT_NAME))
            found = g_strdup(paths.gl_pathv[i]);
        close(device);
    }
    globfree(&paths);
    return found;
}

/* Finds a reader that came before the counting began, unless it is another user's. */
static gboolean is_open_elsewhere(const char *path)
{
    g_autofree char *own = g_strdup_printf("/proc/%d/", getpid());
    glob_t links = {0};
    gboolean found = FALSE;

    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links);
    for (gsize i = 0; i < links.gl_pathc && !found; i++) {
        g_autofree char *target = g_file_read_link(links.gl_pathv[i], NULL);
        found = !g_strcmp0(target, path) && !g_str_has_prefix(links.gl_pathv[i], own);
    }
    globfree(&links);
    return found;
}

static gboolean settle(void *data)
{
    Loopback *self = data;

    self->settling = 0;
    output_set_watched(&self->output, self->readers > 0 || is_open_elsewhere(self->path));
    return G_SOURCE_REMOVE;
}

static gboolean count_readers(int inotify, G_GNUC_UNUSED GIOCondition condition, void *data)
{
    Loopback *self = data;
    alignas(struct inotify_event) char bytes[sizeof(struct inotify_event) + NAME_MAX + 1];
    const gssize length = read(inotify, bytes, sizeof bytes);

    for (gssize at = 0; at < length;) {
        const struct inotify_event *event = (const void *)(bytes + at);

        at += (gssize)(sizeof *event + event->len);
        if (event->wd != self->device_watch)
            continue;
        self->readers = MAX(0, self->readers + (event->mask & IN_OPEN ? 1 : -1));
        if (!self->settling)
            self->settling = g_timeout_add(SETTLE_MS, settle, self);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean watch_readers(Loopback *self, const char *path, GError **error)
{
    self->path = realpath(path, NULL);
    if (!self->path)
        return FAIL("Cannot find %s: %s", path, g_strerror(errno));
    g_autofree char *folder = g_path_get_dirname(self->path);

    self->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (self->inotify >= 0)
        self->device_watch = inotify_add_watch(self->inotify, path, IN_OPEN | IN_CLOSE);
    /* inotify merges equal events that follow each other. The folder's events come in between. */
    if (self->device_watch < 0 || inotify_add_watch(self->inotify, folder, IN_OPEN | IN_CLOSE) < 0)
        return FAIL("Cannot watch %s for readers: %s. Raise the limits in /proc/sys/fs/inotify",
                    path, g_strerror(errno));
    self->source = g_unix_fd_add(self->inotify, G_IO_IN, count_readers, self);
    self->settling = g_timeout_add(SETTLE_MS, settle, self);
    return TRUE;
}

static gboolean open_device(Loopback *self, const GstVideoInfo *info, const char *path,
                            GError **error)
{
    const struct v4l2_pix_format wanted = {.width = info->width,
                                           .height = info->height,
                                           .pixelformat = V4L2_PIX_FMT_YUYV,
                                           .field = V4L2_FIELD_NONE,
                                           .bytesperline = info->stride[0],
                                           .sizeimage = info->size,
                                           .colorspace = V4L2_COLORSPACE_SRGB};
    struct v4l2_format format = {V4L2_BUF_TYPE_VIDEO_OUTPUT, .fmt.pix = wanted};
    struct v4l2_streamparm rate = {V4L2_BUF_TYPE_VIDEO_OUTPUT,
                                   .parm.output.timeperframe = {info->fps_d, info->fps_n}};
    struct v4l2_capability capability;

    self->device = open(path, O_RDWR | O_CLOEXEC);
    if (self->device < 0 && errno == EACCES)
        return FAIL("You may not write to %s. Join the group \"video\", and log in again", path);
    if (self->device < 0 || !is_loopback(self->device, &capability))
        return FAIL("%s is not a v4l2loopback device. Install v4l2loopback-dkms, and make one "
                    "with " MAKE_ONE,
                    path);
    /* A device that is in use keeps the format that it has. */
    if (ioctl(self->device, VIDIOC_S_FMT, &format) || format.fmt.pix.width != wanted.width ||
        format.fmt.pix.height != wanted.height || format.fmt.pix.pixelformat != wanted.pixelformat)
        return FAIL("%s is busy. Close the programs that \"fuser -v %s\" names", path, path);
    ioctl(self->device, VIDIOC_S_PARM, &rate);
    return TRUE;
}

/* Frames are written even with no reader: the device is not a camera until it has one, and shows a
 * new reader the last. */
static void write_frame(Output *output, GstBuffer *frame)
{
    const Loopback *self = (Loopback *)output;
    GstMapInfo map;

    if (!gst_buffer_map(frame, &map, GST_MAP_READ))
        return;
    if (write(self->device, map.data, MIN(map.size, self->frame_bytes)) < 0 && errno != EINTR)
        output_end(output, "Cannot write to the loopback device: %s", g_strerror(errno));
    gst_buffer_unmap(frame, &map);
}

static void free_loopback(Output *output)
{
    Loopback *self = (Loopback *)output;

    g_clear_handle_id(&self->settling, g_source_remove);
    g_clear_handle_id(&self->source, g_source_remove);
    free(self->path);
    if (self->inotify >= 0)
        close(self->inotify);
    if (self->device >= 0)
        close(self->device);
}

Output *loopback_output_new(const GstVideoInfo *info, const char *path, GError **error)
{
    Loopback *self = g_new(Loopback, 1);

    *self = (Loopback){
        {write_frame, free_loopback}, info->size, .device = -1, .inotify = -1, .device_watch = -1};
    if (open_device(self, info, path, error) && watch_readers(self, path, error))
        return &self->output;
    output_free(self);
    return NULL;
}
