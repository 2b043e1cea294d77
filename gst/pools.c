#include "pools.h"

#include <unistd.h>

G_DECLARE_FINAL_TYPE(GstRegradePinned, gst_regrade_pinned, GST, REGRADE_PINNED, GstAllocator)

struct _GstRegradePinned {
    GstAllocator parent;
    RegradePinner *pinner;
};

G_DEFINE_TYPE(GstRegradePinned, gst_regrade_pinned, GST_TYPE_ALLOCATOR)

typedef struct {
    GstRegradePinned *allocator;
    void *pages;
    gboolean pinned;
} Block;

static void block_free(void *data)
{
    Block *block = data;

    if (block->pinned)
        regrade_pinner_unpin(block->allocator->pinner, block->pages);
    g_aligned_free(block->pages);
    gst_object_unref(block->allocator);
    g_free(block);
}

/* The pages are ours and not CUDA's, so the frames in them outlive a lost GPU. If they cannot be
 * pinned they are only slower. */
static GstMemory *pinned_alloc(GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
    const gsize page = MAX((gsize)sysconf(_SC_PAGESIZE), params->align + 1);
    const gsize whole = GST_ROUND_UP_N(params->prefix + size + params->padding, page);
    Block *block = g_new(Block, 1);

    block->allocator = gst_object_ref(allocator);
    block->pages = g_aligned_alloc0(1, whole, page);
    block->pinned = regrade_pinner_pin(block->allocator->pinner, block->pages, whole);
    return gst_memory_new_wrapped(params->flags, block->pages, whole, params->prefix, size, block,
                                  block_free);
}

static void pinned_finalize(GObject *object)
{
    regrade_pinner_free(GST_REGRADE_PINNED(object)->pinner);
    G_OBJECT_CLASS(gst_regrade_pinned_parent_class)->finalize(object);
}

static void gst_regrade_pinned_class_init(GstRegradePinnedClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pinned_finalize;
    GST_ALLOCATOR_CLASS(klass)->alloc = pinned_alloc;
}

static void gst_regrade_pinned_init(G_GNUC_UNUSED GstRegradePinned *self)
{
}

GstAllocator *gst_regrade_pinned_allocator_new(RegradePinner *pinner)
{
    GstRegradePinned *self = gst_object_ref_sink(g_object_new(gst_regrade_pinned_get_type(), NULL));

    self->pinner = pinner;
    return GST_ALLOCATOR(self);
}

GstBufferPool *gst_regrade_pool_new(GstAllocator *allocator, GstCaps *caps)
{
    GstBufferPool *pool = gst_video_buffer_pool_new();
    GstStructure *config = gst_buffer_pool_get_config(pool);

    gst_buffer_pool_config_set_allocator(config, allocator, &(GstAllocationParams){.align = 63});
    return gst_regrade_pool_configure(pool, config, caps);
}

GstBufferPool *gst_regrade_pool_configure(GstBufferPool *pool, GstStructure *config, GstCaps *caps)
{
    GstVideoInfo info;

    gst_video_info_from_caps(&info, caps);
    gst_buffer_pool_config_set_params(config, caps, (guint)info.size, 0, 0);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    if (!gst_buffer_pool_set_config(pool, config))
        gst_clear_object(&pool);
    return pool;
}
