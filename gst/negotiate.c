#include "negotiate.h"

#include "messages.h"
#include "pools.h"

static gboolean is_system_memory(GstCapsFeatures *features, G_GNUC_UNUSED GstStructure *structure,
                                 G_GNUC_UNUSED void *unused)
{
    return gst_caps_features_is_any(features) ||
           !gst_caps_features_contains(features, GST_REGRADE_CUDA_FEATURE);
}

void gst_regrade_publish_model(GstRegradeFilter *self)
{
    GST_OBJECT_LOCK(self);
    G_GNUC_UNUSED g_autoptr(RegradeModel) previous = self->model;
    self->model = self->session.model ? regrade_model_ref(self->session.model) : NULL;
    GST_OBJECT_UNLOCK(self);
}

/* A decoder chooses CUDA memory if it is offered, and the CPU cannot take over such frames. So it
 * is offered only if the CUDA back end can run. */
static gboolean takes_cuda_memory(GstBaseTransform *base)
{
    const GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);

    GST_OBJECT_LOCK(base);
    const RegradeBackend backend = self->properties.config.options.backend;
    const int device = self->properties.config.options.device;
    g_autoptr(RegradeModel) model = self->model ? regrade_model_ref(self->model) : NULL;
    GST_OBJECT_UNLOCK(base);

    return backend != REGRADE_BACKEND_CPU && gst_regrade_cuda() &&
           regrade_cuda_can_run(
               model, device >= 0 ? device : gst_regrade_cuda()->peer_device(base->sinkpad));
}

GstCaps *gst_regrade_transform_caps(GstBaseTransform *base, G_GNUC_UNUSED GstPadDirection direction,
                                    GstCaps *caps, GstCaps *filter)
{
    GstCaps *same = filter ? gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST)
                           : gst_caps_ref(caps);

    /* The registry keeps pad templates, so they cannot depend on the machine. */
    if (!takes_cuda_memory(base)) {
        same = gst_caps_make_writable(same);
        gst_caps_filter_and_map_in_place(same, is_system_memory, NULL);
    }
    return same;
}

void gst_regrade_drop_pool(GstRegradeFilter *self)
{
    if (self->pool)
        gst_buffer_pool_set_active(self->pool, FALSE);
    gst_clear_object(&self->pool);
}

gboolean gst_regrade_use_context(GstRegradeFilter *self, GstRegradeContext *context)
{
    const int device = self->session.options.device;
    GError *error = NULL;

    if (self->session.stream && context == self->context)
        return TRUE;
    if (context && device >= 0 && self->cuda->device(context) != device) {
        GST_ELEMENT_ERROR(self, RESOURCE, SETTINGS,
                          ("The frames are on CUDA device %d, but device is set to %d.",
                           self->cuda->device(context), device),
                          (NULL));
        return FALSE;
    }
    gst_regrade_drop_pool(self);
    /* The old context must outlive the stream that worked in it. */
    const gboolean connected = gst_regrade_session_connect(
        &self->session, context ? self->cuda->handle(context) : NULL, &error);
    gst_object_replace(&self->context, context);
    if (!connected)
        gst_regrade_post_error(GST_ELEMENT(self), error);
    return connected;
}

gboolean gst_regrade_set_caps(GstBaseTransform *base, GstCaps *in, G_GNUC_UNUSED GstCaps *out)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);
    const gboolean was_hdr = self->hdr;

    if (!gst_video_info_from_caps(&self->info, in))
        return FALSE;
    gst_caps_replace(&self->caps, in);
    gst_regrade_drop_pool(self);
    self->description = gst_regrade_describe(&self->info);
    self->cuda =
        is_system_memory(gst_caps_get_features(in, 0), NULL, NULL) ? NULL : gst_regrade_cuda();
    self->hdr = gst_regrade_is_hdr(&self->info);
    if (self->hdr && !was_hdr)
        GST_ELEMENT_WARNING(
            base, STREAM, FORMAT,
            ("This video is HDR (%s), and the models know only SDR. It passes through unchanged; "
             "tone-map it first to have it corrected.",
             self->info.colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? "PQ" : "HLG"),
            (NULL));
    if (self->hdr && self->session.stream)
        regrade_stream_reset(self->session.stream);
    return TRUE;
}

/* Memory that suits the back end for these caps; NULL for plain memory. */
static GstAllocator *host_allocator(GstRegradeFilter *self)
{
    if (regrade_stream_backend_for(self->session.stream, &self->description) !=
        REGRADE_BACKEND_CUDA)
        return NULL;
    RegradePinner *pinner = self->pinned ? NULL : regrade_pinner_new(self->session.stream);
    if (pinner)
        self->pinned = gst_regrade_pinned_allocator_new(pinner);
    return self->pinned;
}

/* CUDA memory always has a pitch, so whoever takes it reads the meta. No pool is offered: given
 * one, a decoder that lends out its surfaces waits for a free one instead of copying. */
static gboolean offer_video_meta(GstQuery *query)
{
    if (!gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL))
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return TRUE;
}

static gboolean offer_pinned_pool(GstRegradeFilter *self, GstQuery *query)
{
    GstAllocator *allocator = host_allocator(self);
    guint least = 0;
    g_autoptr(GstBufferPool) pool = allocator ? gst_regrade_pool_new(allocator, self->caps) : NULL;

    if (!pool)
        return FALSE;
    /* Downstream may be handed these buffers, so it still gets as many as it asked for. */
    while (gst_query_get_n_allocation_pools(query)) {
        gst_query_parse_nth_allocation_pool(query, 0, NULL, NULL, least ? NULL : &least, NULL);
        gst_query_remove_nth_allocation_pool(query, 0);
    }
    while (gst_query_get_n_allocation_params(query))
        gst_query_remove_nth_allocation_param(query, 0);
    gst_query_add_allocation_pool(query, pool, (guint)self->info.size, least, 0);
    gst_query_add_allocation_param(query, allocator, NULL);
    return TRUE;
}

/* Downstream is asked first, since it may get the very buffers that come in. */
gboolean gst_regrade_propose_allocation(GstBaseTransform *base, G_GNUC_UNUSED GstQuery *decided,
                                        GstQuery *query)
{
    GstRegradeFilter *self = GST_REGRADE_FILTER_CAST(base);
    const gboolean answered = gst_pad_peer_query(base->srcpad, query);
    GstCaps *caps = NULL;

    gst_query_parse_allocation(query, &caps, NULL);
    if (!caps || !self->caps || !gst_caps_is_equal(caps, self->caps) || self->hdr)
        return answered;
    if (self->cuda)
        return offer_video_meta(query);

    /* If CUDA cannot start, the error is posted for the first frame. */
    const gboolean connected =
        !self->context && gst_regrade_session_connect(&self->session, NULL, NULL);
    return (connected && offer_pinned_pool(self, query)) || answered;
}

GstBuffer *gst_regrade_output_buffer(GstRegradeFilter *self, GstBuffer *in)
{
    GstBuffer *out = NULL;

    if (!self->pool) {
        self->pool = self->context ? self->cuda->pool_new(self->context, in, self->caps)
                                   : gst_regrade_pool_new(host_allocator(self), self->caps);
        if (self->pool)
            gst_buffer_pool_set_active(self->pool, TRUE);
    }
    if (!self->pool || gst_buffer_pool_acquire_buffer(self->pool, &out, NULL) != GST_FLOW_OK) {
        GST_ELEMENT_ERROR(self, RESOURCE, NO_SPACE_LEFT,
                          ("There is no memory for an output frame."), (NULL));
        return NULL;
    }
    /* A deep copy leaves out the metas that refer to the input's memory. */
    gst_buffer_copy_into(out, in, GST_BUFFER_COPY_METADATA | GST_BUFFER_COPY_DEEP, 0, (gsize)-1);
    return out;
}
