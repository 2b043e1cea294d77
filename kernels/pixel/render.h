/* The fused render: decode, grade, encode, in one pass over the frame.
 *
 * It works out how far the grade moves each pixel and adds that to the samples as they came. So an
 * identity grade is exact, even for Y'CbCr values outside the RGB cube, and rounding happens once.
 * The field is read once per block. */
#pragma once

#include "../denoise/frame.h"
#include "block.h"
#include "colour.h"
#include "job.h"

constexpr int DITHER_PERIOD = 8;
constexpr int DITHER_SPAN = 16;

/* The grade at its strength, in the form that is quickest to apply. */
typedef struct {
    RgPolyline first_curve[3], last_curve[3];
    RgPolyline field[3][4];    /* along the present row of blocks */
    RgPolyline band[2][3 * 4]; /* and along the rows of nodes above and below it */
    float matrix[3][4];
    float dither[DITHER_PERIOD][DITHER_SPAN + DITHER_PERIOD];
    float block_scale, block_offset; /* from a block's number to its place in the field */
    RgConversion conversion;
    CleanRows clean; /* of the present row of blocks */
} RenderTables;

RG_INLINE void tables_set(RenderTables *tables, const RgRenderJob *job)
{
    const RgGrade *grade = &job->placed->grade;
    const float strength = job->strength;

    TEAM_FOR (i, 3 * RG_SEGMENTS) {
        const int c = i / RG_SEGMENTS, segment = i % RG_SEGMENTS;
        polyline_set(&tables->first_curve[c], segment, rg_first_knot(grade, strength, c, segment),
                     rg_first_knot(grade, strength, c, segment + 1));
        polyline_set(&tables->last_curve[c], segment, rg_last_knot(grade, strength, c, segment),
                     rg_last_knot(grade, strength, c, segment + 1));
    }
    TEAM_FOR (i, 3 * 4)
        tables->matrix[i / 4][i % 4] =
            (float)(i / 4 == i % 4) + strength * grade->matrix[i / 4][i % 4];

    /* Under half a level, so that it never moves an unchanged sample. Each column holds every
     * value once, which keeps the means of a ramp's columns in order. */
    TEAM_FOR (i, DITHER_PERIOD * (DITHER_SPAN + DITHER_PERIOD)) {
        const int row = i / (DITHER_SPAN + DITHER_PERIOD),
                  block = i % (DITHER_SPAN + DITHER_PERIOD);
        tables->dither[row][block] = ((float)((3 * block + 5 * row) % DITHER_PERIOD) - 3.5f) / 8;
    }
    if (team_leads()) {
        const float zoom = job->placed->zoom[0];
        tables->block_scale = 2 * zoom / (float)job->in.width;
        tables->block_offset = (tables->block_scale + 1 - zoom) / 2;
        tables->conversion = rg_conversion(&job->in.coding);
    }
}

/* The field along the row of nodes `knot`, and along the next. */
RG_INLINE void tables_set_band(RenderTables *tables, const RgRenderJob *job, int knot)
{
    TEAM_FOR (i, 2 * RG_SEGMENTS * 12) {
        const int side = i / (RG_SEGMENTS * 12), segment = i / 12 % RG_SEGMENTS, term = i % 12;
        const float *node =
            (const float *)job->placed->grade.field[(knot + side) * RG_KNOTS + segment];
        const float identity = (float)(term % 4 == 1);

        polyline_set(&tables->band[side][term], segment, identity + job->strength * node[term],
                     identity + job->strength * node[12 + term]);
    }
    team_sync();
}

RG_INLINE void tables_set_row(RenderTables *tables, float share)
{
    const float *above = (const float *)tables->band[0], *below = (const float *)tables->band[1];

    RG_INDEPENDENT
    TEAM_FOR (i, (int)(sizeof tables->field / sizeof(float)))
        ((float *)tables->field)[i] = rg_lerp(above[i], below[i], share);
}

/* Each stage below takes all four pixels of the blocks at once. One pixel is a long chain of steps
 * that wait for each other, and only side by side do they keep the processor busy. */
typedef struct {
    vf rgb[4][3];
} Pixels;

RG_INLINE Pixels decode(const RgLayout *layout, const RenderTables *tables, const Samples *samples)
{
    Pixels pixels;

    UNROLLED_FOR (pixel, 4)
        rg_decode(layout->model, &tables->conversion, samples->of[pixel], pixels.rgb[pixel]);
    return pixels;
}

RG_INLINE void apply_curves(const RgPolyline curves[3], Pixels *pixels)
{
    UNROLLED_FOR (i, 3 * 4) {
        vf *value = &pixels->rgb[i % 4][i / 4];
        *value = vf_polyline(&curves[i / 4], vf_segment(*value), *value);
    }
}

RG_INLINE void cubic_at(const RenderTables *tables, int block, int c, vf cubic[4])
{
    const vf x = vf_unit((vf_count() + (float)block) * tables->block_scale + tables->block_offset);
    const vu segment = vf_segment(x);

#if LANES > 1 && LANES < 16
    /* Narrow vectors look up slowly, and mostly lie within one segment. */
    if (segment[0] == segment[LANES - 1]) {
        UNROLLED_FOR (power, 4) {
            const RgPolyline *line = &tables->field[c][power];
            cubic[power] = RG_SEGMENT_PART(line, segment[0], offset) +
                           RG_SEGMENT_PART(line, segment[0], slope) * x;
        }
        return;
    }
#endif
    UNROLLED_FOR (power, 4)
        cubic[power] = vf_polyline(&tables->field[c][power], segment, x);
}

RG_INLINE Pixels grade_pixels(const RenderTables *tables, unsigned stages, int block, Pixels in)
{
    Pixels out;

    if (stages & RG_STAGE_FIRST_CURVE)
        apply_curves(tables->first_curve, &in);
    UNROLLED_FOR (c, 3) {
        const float *mix = tables->matrix[c];
        UNROLLED_FOR (pixel, 4) {
            const vf *rgb = in.rgb[pixel];
            out.rgb[pixel][c] = mix[3] + mix[0] * rgb[0] + mix[1] * rgb[1] + mix[2] * rgb[2];
        }
    }
    if (stages & RG_STAGE_FIELD) {
        UNROLLED_FOR (c, 3) {
            vf cubic[4];
            cubic_at(tables, block, c, cubic);
            UNROLLED_FOR (pixel, 4)
                out.rgb[pixel][c] = rg_cubic(cubic, out.rgb[pixel][c]);
        }
    }
    rg_roll_off(out.rgb, 4);
    apply_curves(tables->last_curve, &out);
    return out;
}

/* 1 for the blocks that the split view corrects, and 0 for the others. */
RG_INLINE vf right_half(const RgRenderJob *job, int block)
{
    const int first_graded = job->in.width / 4;
    return vf_unit(vf_count() + (float)(block + 1 - first_graded));
}

RG_INLINE void show_split(const RgRenderJob *job, int block, const Pixels *in, Pixels *out)
{
    const vf graded = right_half(job, block);

    UNROLLED_FOR (i, 4 * 3)
        out->rgb[i / 3][i % 3] =
            in->rgb[i / 3][i % 3] + graded * (out->rgb[i / 3][i % 3] - in->rgb[i / 3][i % 3]);
}

/* A grey picture, red where the field brightens a mid-tone and blue where it darkens one. */
RG_INLINE void show_heatmap(const RenderTables *tables, int block, const Pixels *in, Pixels *out)
{
    vf cubic[4];

    cubic_at(tables, block, 1, cubic);
    const vf heat = 2 * rg_cubic(cubic, vf_splat(0.5f)) - 1;
    const vf tint[3] = {heat, vf_min(heat, -heat) * 0.5f, -heat};
    UNROLLED_FOR (i, 4 * 3) {
        const vf *rgb = in->rgb[i / 3];
        out->rgb[i / 3][i % 3] =
            vf_unit(0.25f + (rgb[0] + rgb[1] + rgb[2]) * (1.0f / 6) + tint[i % 3]);
    }
}

RG_INLINE vf dither_at(const RenderTables *tables, int row, int block, int column)
{
    return vf_load(&tables->dither[(unsigned)row % DITHER_PERIOD]
                                  [(unsigned)block % DITHER_PERIOD + 2 * column]);
}

/* Moves the samples as far as their pixels have moved. */
RG_INLINE void encode(const RgLayout *layout, const RenderTables *tables, Blocks *blocks, int block,
                      int block_row, const Samples *in, const Pixels *before, const Pixels *after)
{
    const int sharing = rg_chroma_sharing(layout);
    vf sum[3] = {vf_splat(0), vf_splat(0), vf_splat(0)};

    UNROLLED_FOR (pixel, 4) {
        const int row = pixel / 2, column = pixel % 2;
        const vf *from = before->rgb[pixel], *to = after->rgb[pixel];
        const vf moved[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};

        UNROLLED_FOR (c, layout->model == RG_RGB ? 3 : 1) {
            const vf sample =
                in->of[pixel][c] + dither_at(tables, 2 * block_row + row, block, column);
            sample_set(layout, blocks, c, row, column,
                       rg_encode_change(layout->model, &tables->conversion, c, sample, moved, 1));
        }
        UNROLLED_FOR (c, 3)
            sum[c] = pixel % sharing ? sum[c] + moved[c] : moved[c];
        UNROLLED_FOR (i, layout->model == RG_YUV && pixel % sharing == sharing - 1 ? 2 : 0) {
            const vf sample =
                in->of[pixel][1 + i] +
                dither_at(tables, block_row * layout->chroma_rows + row, block, column);
            sample_set(layout, blocks, 1 + i, row, column,
                       rg_encode_change(RG_YUV, &tables->conversion, 1 + i, sample, sum, sharing));
        }
    }
}

RG_INLINE void render_blocks(const RgLayout *layout, const RgRenderJob *job,
                             const RenderTables *tables, bool denoises, Blocks *blocks, int block,
                             int block_row)
{
    Samples samples = samples_get(layout, blocks);

    if (denoises)
        denoise_samples(layout, &tables->clean, block,
                        job->view == RG_VIEW_SPLIT ? right_half(job, block) : vf_splat(1),
                        &samples);
    const Pixels before = decode(layout, tables, &samples);
    Pixels after = grade_pixels(tables, job->stages, block, before);

    if (__builtin_expect(job->view != RG_VIEW_OUTPUT, 0)) {
        if (job->view == RG_VIEW_SPLIT)
            show_split(job, block, &before, &after);
        else
            show_heatmap(tables, block, &before, &after);
    }
    encode(layout, tables, blocks, block, block_row, &samples, &before, &after);
}

RG_INLINE void render_row(const RgLayout *layout, const RgRenderJob *job,
                          const RenderTables *tables, bool denoises, int block_row)
{
    const int width = job->in.width;
    const BlockRows in = block_rows(layout, &job->in.planes, block_row, job->in.height);
    const BlockRows out = block_rows(layout, &job->out, block_row, job->in.height);
    SparePlane spare_planes[3];
    const BlockRows spare = spare_rows(spare_planes);

    TEAM_FOR (vector, (width + 2 * LANES - 1) / (2 * LANES)) {
        const int block = vector * LANES, pixels = width - 2 * block;
        Blocks blocks;

        blocks_read(layout, &blocks, &in, block, pixels, spare_planes);
        render_blocks(layout, job, tables, denoises, &blocks, block, block_row);
        if (__builtin_expect(pixels >= 2 * LANES, 1)) {
            blocks_store(layout, &blocks, &out, block);
        } else {
            blocks_store(layout, &blocks, &spare, 0);
            /* Packed 4:2:2 has room for the missing pixel of an odd width: that is padding. */
            if (pixels % 2 && !layout->component[1].step && !layout->block_bytes[1] &&
                layout->model == RG_YUV)
                pixel_repeat(layout, &spare, pixels, &out, width);
            pixels_copy(layout, &out, block, &spare, 0, pixels);
        }
    }
}

/* Renders the rows of blocks from `first` up to `end`. It `denoises` if the job has measures. */
RG_INLINE void rg_render(const RgLayout *layout, const RgRenderJob *job, bool denoises, int first,
                         int end)
{
    TEAM_SHARED RenderTables tables;
    const bool needs_field = job->stages & RG_STAGE_FIELD || job->view == RG_VIEW_HEATMAP;
    int band = -1;

    tables_set(&tables, job);
    for (int block_row = first; block_row < end; block_row++) {
        const float y = (float)(2 * block_row + 1) / (float)job->in.height;
        const RgPlace place = rg_place(0.5f + (y - 0.5f) * job->placed->zoom[1]);

        if (needs_field && place.knot != band)
            tables_set_band(&tables, job, band = place.knot);
        if (needs_field)
            tables_set_row(&tables, place.share);
        if (denoises && team_leads())
            tables.clean = clean_rows(&job->denoise, block_row);
        team_sync();
        render_row(layout, job, &tables, denoises, block_row);
        team_sync();
    }
}
