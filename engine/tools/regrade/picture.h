/* Pictures are AVFrames everywhere in the command. This describes them to libregrade, and takes
 * them from one pixel format to another. */
#pragma once

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <regrade.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define LIBAV_AUTOPTR(Type, destroy)                                                               \
    static inline void libav_free_##Type(Type *object)                                             \
    {                                                                                              \
        destroy(&object);                                                                          \
    }                                                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, libav_free_##Type)
/* NOLINTEND(bugprone-macro-parentheses) */

LIBAV_AUTOPTR(AVFrame, av_frame_free)

AVFrame *picture_new(enum AVPixelFormat format, int width, int height);

/* A pixel of an RGBA64LE picture. */
static inline guint16 *picture_rgba64(const AVFrame *picture, int x, int y)
{
    return (guint16 *)(picture->data[0] + (gssize)y * picture->linesize[0]) + (gssize)4 * x;
}

gboolean picture_is_rgb(enum AVPixelFormat format);

/* An untagged or RGB picture gets the matrix that players guess for its size. */
enum AVColorSpace picture_matrix(const AVFrame *picture);

/* Of the formats that libregrade takes, the one that loses least of this one. */
enum AVPixelFormat picture_working_format(enum AVPixelFormat format);

/* A new reference if the picture has this format and size already. `cache` starts as NULL, and is
 * freed with sws_freeContext(). */
AVFrame *picture_convert(const AVFrame *picture, enum AVPixelFormat format, int width, int height,
                         struct SwsContext **cache, GError **error);
AVFrame *picture_to_rgba64(const AVFrame *picture, int width, int height, GError **error);

/* Borrows the pixels of a picture in a working format. */
RegradeFrame picture_describe(const AVFrame *picture, RegradeOrientation orientation);
