/* Finds cameras, through PipeWire, V4L2 or libcamera. */
#pragma once

#include "modes.h"

/* Its bus tells of cameras that come and go. It lasts as long as the program, as PipeWire 0.3.65's
 * provider frees its connection without a lock when it is stopped. */
GstDeviceMonitor *cameras_monitor(void);

/* The cameras, physical ones first. What Regrade feeds is left out, and so is `loopback`, which may
 * be NULL. Fails if there is none. */
GPtrArray *cameras_list(const char *loopback, GError **error);

/* Whether a regrade-camera offers its camera in PipeWire. */
gboolean cameras_have_our_node(void);

/* `choice` is a number from 1, a device's path, or a name or part of one. NULL is the first. */
GstDevice *cameras_find(const GPtrArray *cameras, const char *choice, GError **error);

/* As in "/dev/video0"; empty if it has none. */
const char *camera_path(GstDevice *camera);
/* Where it is plugged in, in its provider's terms. */
const char *camera_port(GstDevice *camera);
const char *camera_name(GstDevice *camera);
gboolean camera_is_from_pipewire(GstDevice *camera);

/* Whether it has this name and this mode. A laptop's infrared camera may share the name alone. */
gboolean camera_is_like(GstDevice *camera, const char *name, const Mode *mode);
