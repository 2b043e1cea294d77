/* Drives elements through GstHarness. */
#pragma once

#include "engine/regrade.h"
#include "kernels/pixel/layout.h"
#include "scene.h"

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

void harness_free(GstHarness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstHarness, harness_free)

/* Starts GLib's test framework and GStreamer. */
void harness_init(int *argc, char ***argv);
int harness_run(void);

/* Adds a test for each element. It is given a description that makes the element change the
 * picture. */
void add_for_both(const char *path, GTestDataFunc test);

/* Such a description, for tests of the grade alone. Free it. */
char *without_denoising(const char *element);

/* `extra` is more fields for the caps, or NULL. */
GstVideoInfo video_info(const char *format, int width, int height, const char *extra);

/* A playing pipeline of `description`, with a bus of its own. In it an element named "filter" is
 * the one that harness_filter() finds. */
GstHarness *harness_new(const char *description, const GstVideoInfo *info);
void harness_set_info(GstHarness *harness, const GstVideoInfo *info);
GstElement *harness_filter(GstHarness *harness); /* borrowed */
void harness_flush(GstHarness *harness);         /* as a flushing seek does */

/* The text of the next message of a type, or NULL. It skips others. */
char *harness_pop_text(GstHarness *harness, GstMessageType type);

/* GStreamer's own code packs and unpacks, so these also check our table of layouts. */
GstBuffer *buffer_from_picture(const Picture *picture, const GstVideoInfo *info);
Picture *picture_from_buffer(GstBuffer *buffer, const GstVideoInfo *info);

/* A dim scene that both elements change. */
GstBuffer *dim_buffer(const GstVideoInfo *info, guint32 seed);

/* A copy of a buffer in memory from the pool that the pipeline must offer. */
GstBuffer *pooled_copy(GstHarness *harness, const GstVideoInfo *info, GstBuffer *buffer);

/* Sends a copy of the buffer as the `index`th frame at 30 a second, and returns the result. */
GstBuffer *process(GstHarness *harness, GstBuffer *buffer, int index);

/* The `index`th frame of a clip with a scene, a cut to one between bars, and from frame 10 a fade.
 */
GstBuffer *eventful_buffer(const GstVideoInfo *info, int index);

/* The first frame through a new pipeline. */
GstBuffer *process_once(const char *description, const GstVideoInfo *info, GstBuffer *buffer);

/* The largest difference between two frames' samples, alpha too, in code values. */
int buffer_distance(GstBuffer *a, GstBuffer *b, const GstVideoInfo *info);

/* One code value; or for 16-bit formats, one of 12 bits. */
int one_level(const GstVideoInfo *info);

/* Each matrix, in each range, as a field of caps. */
enum { COLORIMETRIES = 10 };
extern const char *const all_colorimetries[COLORIMETRIES];

/* Every format in the elements' caps, ending in NULL. */
extern const char *const all_formats[];

/* Skips the test; or fails it if REGRADE_NEEDS_GPU is set. */
void skip_for_want_of_gpu(const char *reason);

/* Skips the test likewise if GStreamer's CUDA elements are not there. */
gboolean has_cudaupload_or_skip(void);

/* For an element between cudaupload and cudadownload. Free it. */
char *in_cuda_memory(const char *element);

/* NULL, and the test is skipped, if there is no GPU. */
RegradeStream *cuda_stream_or_skip(void);

RegradeFrame public_frame(const RgFrame *frame, RegradeMatrix matrix, bool limited);
