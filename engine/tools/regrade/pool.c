#include "pool.h"

#include <libavutil/imgutils.h>
#include <unistd.h>

enum { ALPHA_PLANE = 3, ROW_ALIGNMENT = 64 /* bytes, for the widest vectors */ };

static void free_pages(void *pinner, uint8_t *pages)
{
    if (pinner)
        regrade_pinner_unpin(pinner, pages);
    g_aligned_free(pages);
}

/* If pinning fails the pages still work, with slower copies to the GPU. */
static AVBufferRef *allocate_pages(void *pinner, size_t size)
{
    const gsize page = (gsize)sysconf(_SC_PAGESIZE);
    const gsize count = (size + ROW_ALIGNMENT) / page + 1; /* FFmpeg reads a little past the end */
    uint8_t *pages = g_aligned_alloc(count, page, page);
    const gboolean pinned = pinner && regrade_pinner_pin(pinner, pages, count * page);

    return av_buffer_create(pages, size, free_pages, pinned ? pinner : NULL, 0);
}

static void free_pinner(void *pinner)
{
    if (pinner)
        regrade_pinner_free(pinner);
}

AVFrame *pool_picture_like(Pool *pool, RegradeStream *stream, const AVFrame *like)
{
    const int size =
        av_image_get_buffer_size(like->format, like->width, like->height, ROW_ALIGNMENT);
    AVFrame *picture = av_frame_alloc();

    if (size != pool->size) {
        av_buffer_pool_uninit(&pool->buffers);
        pool->buffers = av_buffer_pool_init2((size_t)size, regrade_pinner_new(stream),
                                             allocate_pages, free_pinner);
        pool->size = size;
    }
    av_frame_copy_props(picture, like);
    picture->format = like->format;
    picture->width = like->width;
    picture->height = like->height;
    picture->buf[0] = av_buffer_pool_get(pool->buffers);
    av_image_fill_arrays(picture->data, picture->linesize, picture->buf[0]->data, like->format,
                         like->width, like->height, ROW_ALIGNMENT);
    if (av_pix_fmt_count_planes(like->format) > ALPHA_PLANE) {
        picture->data[ALPHA_PLANE] = like->data[ALPHA_PLANE];
        picture->linesize[ALPHA_PLANE] = like->linesize[ALPHA_PLANE];
        picture->buf[1] = av_buffer_ref(av_frame_get_plane_buffer((AVFrame *)like, ALPHA_PLANE));
    }
    return picture;
}
