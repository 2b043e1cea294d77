/* Between a frame and an image-to-image network's tensors, one block of 2x2 pixels at a time. As in
 * ../render.h, the change is added to the samples as they came, so no change is exact. */
#pragma once

#include "../pixel/colour.h"
#include "../pixel/job.h"
#include "vector.h"

typedef struct {
    RgRenderJob job; /* its grade is not used */
    RgLayout layout;
    RgConversion conversion;
    RgTensor input, output;
} RgFrameJob;

RG_INLINE int rg_blocks_across(const RgFrame *frame)
{
    return (frame->width + 1) / 2;
}

RG_INLINE int rg_block_count(const RgFrame *frame)
{
    return rg_blocks_across(frame) * rg_block_row_count(frame);
}

RG_INLINE uint8_t *sample_at(const RgLayout *layout, const RgPlanes *planes, int c, int y, int x)
{
    const int plane = layout->component[c].plane;
    return planes->data[plane] + y * rg_block_rows(layout, plane) / 2 * planes->stride[plane] +
           rg_sample_offset(layout, c, x);
}

RG_INLINE int stored_sample(const RgLayout *layout, const uint8_t *sample)
{
    return sample[0] | (layout->depth > 8 ? sample[1] << 8 : 0);
}

RG_INLINE void frame_colour(const RgFrameJob *self, int y, int x, float rgb[3])
{
    const RgLayout *layout = &self->layout;
    float samples[3] = {0, 0, 0};

    UNROLLED_FOR (c, 3)
        if (c < rg_components(layout))
            samples[c] =
                (float)(stored_sample(layout, sample_at(layout, &self->job.in.planes, c, y, x)) >>
                        layout->shift);
    rg_decode(layout->model, &self->conversion, samples, rgb);
}

RG_INLINE void rg_unpack_block(const RgFrameJob *self, const RgMemory *memory, int block)
{
    const RgFrame *frame = &self->job.in;

    UNROLLED_FOR (corner, 4) {
        const int y = block / rg_blocks_across(frame) * 2 + corner / 2;
        const int x = block % rg_blocks_across(frame) * 2 + corner % 2;
        float rgb[3];
        if (y >= frame->height || x >= frame->width)
            continue;
        frame_colour(self, y, x, rgb);
        const RgVector vector = {rgb[0], rgb[1], rgb[2]};
        vector_put(memory, &self->input, y * frame->width + x, 0, vector);
    }
}

/* Alpha too. */
RG_INLINE void copy_block(const RgFrameJob *self, int top, int left)
{
    const RgLayout *layout = &self->layout;
    const RgPlanes *from = &self->job.in.planes, *to = &self->job.out;
    const int bottom = rg_min_int(top + 2, self->job.in.height);
    const int right = rg_min_int(left + 2, self->job.in.width);

    UNROLLED_FOR (plane, 3) {
        if (from->data[plane] == to->data[plane])
            continue;
        for (int y = rg_plane_rows(layout, plane, top); y < rg_plane_rows(layout, plane, bottom);
             y++)
            for (int i = rg_row_bytes(layout, plane, left); i < rg_row_bytes(layout, plane, right);
                 i++)
                to->data[plane][y * to->stride[plane] + i] =
                    from->data[plane][y * from->stride[plane] + i];
    }
}

RG_INLINE void move_sample(const RgFrameJob *self, int c, int y, int x, const float sum[3],
                           int count)
{
    const RgLayout *layout = &self->layout;
    const float levels = rg_encode_change(layout->model, &self->conversion, c, 0, sum, count);
    const int highest = (1 << layout->depth) - 1;
    uint8_t *sample = sample_at(layout, &self->job.out, c, y, x);
    const int code =
        (stored_sample(layout, sample) >> layout->shift & highest) + (int)rintf(levels);
    const int stored = rg_clamp_int(code, 0, highest) << layout->shift;

    sample[0] = (uint8_t)stored;
    if (layout->depth > 8)
        sample[1] = (uint8_t)(stored >> 8);
}

/* How far the network moves a pixel. A value that has overflowed moves nothing. */
RG_INLINE void pixel_change(const RgFrameJob *self, const RgMemory *memory, int y, int x,
                            float moved[3])
{
    const RgRenderJob *job = &self->job;
    const RgVector after = vector_get(memory, &self->output, y * job->in.width + x, 0);
    const bool shown = job->view != RG_VIEW_SPLIT || x >= job->in.width / 4 * 2;
    float before[3];

    frame_colour(self, y, x, before);
    UNROLLED_FOR (c, 3)
        moved[c] = shown && fabsf(after[c]) < 1e4f
                       ? job->strength * (rg_clamp(after[c], 0, 1) - before[c])
                       : 0;
}

RG_INLINE void rg_pack_block(const RgFrameJob *self, const RgMemory *memory, int block)
{
    const RgLayout *layout = &self->layout;
    const RgFrame *frame = &self->job.in;
    const int top = block / rg_blocks_across(frame) * 2, left = block % rg_blocks_across(frame) * 2;
    const int sharing = rg_chroma_sharing(layout);
    float moved[4][3], sum[3] = {0, 0, 0};

    /* At an odd edge the last pixel stands in for its missing partner. */
    UNROLLED_FOR (corner, 4)
        pixel_change(self, memory, rg_min_int(top + corner / 2, frame->height - 1),
                     rg_min_int(left + corner % 2, frame->width - 1), moved[corner]);
    copy_block(self, top, left);
    UNROLLED_FOR (corner, 4) {
        const int y = top + corner / 2, x = left + corner % 2;
        const int first = corner + 1 - sharing, row = top + first / 2, column = left + first % 2;

        UNROLLED_FOR (c, 3) {
            sum[c] = (corner % sharing ? sum[c] : 0) + moved[corner][c];
            if (y < frame->height && x < frame->width && (!c || layout->model == RG_RGB))
                move_sample(self, c, y, x, moved[corner], 1);
        }
        if (layout->model == RG_YUV && first % sharing == 0 && row < frame->height &&
            column < frame->width) {
            move_sample(self, 1, row, column, sum, sharing);
            move_sample(self, 2, row, column, sum, sharing);
        }
    }
}
