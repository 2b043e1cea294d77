/* The fused render: decode, grade, encode, in one pass over the frame.
 *
 * It works out how far the grade moves each pixel and adds that to the samples as they came. So an
 * identity grade is exact, even for Y'CbCr values outside the RGB cube, and rounding happens once.
 * The field is read once per site. */
#pragma once

#include "job.h"
#include "site.h"

enum { DITHER_PERIOD = 8, DITHER_SPAN = 16 };

/* The grade at its strength, in the form that is quickest to apply. */
typedef struct {
    RgPolyline first_curve[3], last_curve[3];
    RgPolyline field[3][4]; /* along the present row of sites */
    float matrix[3][4];
    float dither[DITHER_PERIOD][DITHER_SPAN + DITHER_PERIOD];
    float site_scale, site_offset; /* from a site's number to its place in the field */
    float sample_scale, sample_offset;
    float from_u[3], from_v[3], from_zero[3]; /* what chroma adds to R, G and B */
    float to_luma[3], to_u, to_v;
} RenderTables;

RG_INLINE void polyline_set(RgPolyline *line, int segment, float from, float to)
{
    line->slope[segment] = (to - from) * RG_SEGMENTS;
    line->offset[segment] = from - (to - from) * (float)segment;
}

RG_INLINE void tables_set_coding(RenderTables *tables, const RgCoding *coding)
{
    const float *luma = coding->luma;
    const float blue = 2 * (1 - luma[2]) / coding->chroma_range;
    const float red = 2 * (1 - luma[0]) / coding->chroma_range;
    const float from_u[3] = {0, -blue * luma[2] / luma[1], blue};
    const float from_v[3] = {red, -red * luma[0] / luma[1], 0};

    tables->sample_scale = 1 / coding->range;
    tables->sample_offset = -coding->black / coding->range;
    UNROLLED_FOR (c, 3) {
        tables->from_u[c] = from_u[c];
        tables->from_v[c] = from_v[c];
        tables->from_zero[c] =
            tables->sample_offset - (from_u[c] + from_v[c]) * coding->chroma_zero;
        tables->to_luma[c] = luma[c];
    }
    tables->to_u = 1 / blue;
    tables->to_v = 1 / red;
}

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
        const int row = i / (DITHER_SPAN + DITHER_PERIOD), site = i % (DITHER_SPAN + DITHER_PERIOD);
        tables->dither[row][site] = ((float)((3 * site + 5 * row) % DITHER_PERIOD) - 3.5f) / 8;
    }
    if (team_leads()) {
        const float zoom = job->placed->zoom[0];
        tables->site_scale = 2 * zoom / (float)job->in.width;
        tables->site_offset = (tables->site_scale + 1 - zoom) / 2;
        tables_set_coding(tables, &job->in.coding);
    }
}

RG_INLINE void tables_set_row(RenderTables *tables, const RgRenderJob *job, int site_row)
{
    const float y = (float)(2 * site_row + 1) / (float)job->in.height;
    const RgPlace place = rg_place(0.5f + (y - 0.5f) * job->placed->zoom[1]);
    const float(*above)[3][4] = &job->placed->grade.field[place.knot * RG_KNOTS];
    const float(*below)[3][4] = above + RG_KNOTS;

    TEAM_FOR (i, 3 * 4 * RG_SEGMENTS) {
        const int segment = i / 12, c = i % 12 / 4, power = i % 4;
        float end[2];
        UNROLLED_FOR (side, 2)
            end[side] = (float)(power == 1) +
                        job->strength * rg_lerp(above[segment + side][c][power],
                                                below[segment + side][c][power], place.share);
        polyline_set(&tables->field[c][power], segment, end[0], end[1]);
    }
}

RG_INLINE void field_at(const RenderTables *tables, int site, vf cubic[3][4])
{
    const vf x = vf_unit((vf_count() + (float)site) * tables->site_scale + tables->site_offset);
    const vu segment = vf_segment(x);

#if LANES > 1 && LANES < 16
    /* Narrow vectors look up slowly, and mostly lie within one segment. */
    if (segment[0] == segment[LANES - 1]) {
        UNROLLED_FOR (i, 3 * 4) {
            const RgPolyline *line = &tables->field[i / 4][i % 4];
            cubic[i / 4][i % 4] = line->offset[segment[0]] + line->slope[segment[0]] * x;
        }
        return;
    }
#endif
    UNROLLED_FOR (i, 3 * 4)
        cubic[i / 4][i % 4] = vf_polyline(&tables->field[i / 4][i % 4], segment, x);
}

RG_INLINE void grade_pixel(const RenderTables *tables, unsigned stages, vf cubic[3][4],
                           const vf in[3], vf out[3])
{
    vf curved[3] = {in[0], in[1], in[2]};

    if (stages & RG_STAGE_FIRST_CURVE) {
        UNROLLED_FOR (c, 3)
            curved[c] = vf_polyline(&tables->first_curve[c], vf_segment(in[c]), in[c]);
    }
    UNROLLED_FOR (c, 3) {
        const float *mix = tables->matrix[c];
        out[c] = rg_cubic(cubic[c],
                          mix[3] + mix[0] * curved[0] + mix[1] * curved[1] + mix[2] * curved[2]);
    }
    rg_roll_off(out);
    UNROLLED_FOR (c, 3)
        out[c] = vf_polyline(&tables->last_curve[c], vf_segment(out[c]), out[c]);
}

/* Turns the output into one of the views that explain it. */
RG_INLINE void show_view(const RgRenderJob *job, int site, vf cubic[3][4], const vf in[3],
                         vf out[3])
{
    if (job->view == RG_VIEW_SPLIT) {
        const int first_graded = job->in.width / 4;
        const vf graded = vf_unit(vf_count() + (float)(site + 1 - first_graded));
        UNROLLED_FOR (c, 3)
            out[c] = in[c] + graded * (out[c] - in[c]);
        return;
    }
    /* A grey picture, red where the field brightens a mid-tone and blue where it darkens one. */
    const vf grey = 0.25f + (in[0] + in[1] + in[2]) / 6;
    const vf heat = 2 * rg_cubic(cubic[1], vf_splat(0.5f)) - 1;
    out[0] = vf_unit(grey + heat);
    out[1] = vf_unit(grey - vf_max(heat, -heat) / 2);
    out[2] = vf_unit(grey - heat);
}

RG_INLINE void decode_pixel(const RgLayout *layout, const RenderTables *tables, Sites *sites,
                            int row, int column, vf rgb[3])
{
    UNROLLED_FOR (c, 3) {
        vf offset = vf_splat(tables->sample_offset);
        if (layout->model == RG_YUV) {
            offset = vf_splat(tables->from_zero[c]);
            if (c != 0)
                offset += tables->from_u[c] * sample_get(layout, sites, 1, row, column);
            if (c != 2)
                offset += tables->from_v[c] * sample_get(layout, sites, 2, row, column);
        }
        const vf sample = sample_get(layout, sites, layout->model == RG_RGB ? c : 0, row, column);
        rgb[c] = vf_unit(sample * tables->sample_scale + offset);
    }
}

RG_INLINE void render_sites(const RgLayout *layout, const RgRenderJob *job,
                            const RenderTables *tables, Sites *sites, int site, int site_row)
{
    const int chroma_columns = layout->component[1].step ? 2 : 1;
    const int sharing = 4 / (layout->chroma_rows * chroma_columns); /* pixels per chroma sample */
    const float range = job->in.coding.range;
    Sites in = *sites;
    vf cubic[3][4], blue = vf_splat(0), red = vf_splat(0);

    field_at(tables, site, cubic);
    UNROLLED_FOR (pixel, 4) {
        const int row = pixel / 2, column = pixel % 2;
        const vf dither = vf_load(&tables->dither[(2 * site_row + row) % DITHER_PERIOD]
                                                 [site % DITHER_PERIOD + 2 * column]);
        vf before[3], after[3];

        decode_pixel(layout, tables, &in, row, column, before);
        grade_pixel(tables, job->stages, cubic, before, after);
        if (__builtin_expect(job->view != RG_VIEW_OUTPUT, 0))
            show_view(job, site, cubic, before, after);

        const vf moved[3] = {after[0] - before[0], after[1] - before[1], after[2] - before[2]};
        const vf luma = moved[0] * tables->to_luma[0] + moved[1] * tables->to_luma[1] +
                        moved[2] * tables->to_luma[2];
        UNROLLED_FOR (c, layout->model == RG_RGB ? 3 : 1)
            sample_set(layout, sites, c, row, column,
                       sample_get(layout, &in, c, row, column) + dither +
                           (layout->model == RG_RGB ? moved[c] : luma) * range);
        if (layout->model != RG_YUV)
            continue;

        blue = pixel % sharing ? blue + (moved[2] - luma) : moved[2] - luma;
        red = pixel % sharing ? red + (moved[0] - luma) : moved[0] - luma;
        if ((pixel + 1) % sharing)
            continue;
        const vf chroma_dither =
            vf_load(&tables->dither[(site_row * layout->chroma_rows + row) % DITHER_PERIOD]
                                   [site % DITHER_PERIOD + 2 * column]);
        sample_set(layout, sites, 1, row, column,
                   sample_get(layout, &in, 1, row, column) + chroma_dither +
                       blue * (tables->to_u / (float)sharing));
        sample_set(layout, sites, 2, row, column,
                   sample_get(layout, &in, 2, row, column) + chroma_dither +
                       red * (tables->to_v / (float)sharing));
    }
}

RG_INLINE void render_row(const RgLayout *layout, const RgRenderJob *job,
                          const RenderTables *tables, int site_row)
{
    const int width = job->in.width;
    const SiteRows in = site_rows(layout, &job->in.planes, site_row, job->in.height);
    const SiteRows out = site_rows(layout, &job->out, site_row, job->in.height);
    SparePlane spare_planes[3];
    const SiteRows spare = spare_rows(spare_planes);

    TEAM_FOR (run, (width + 2 * LANES - 1) / (2 * LANES)) {
        const int site = run * LANES, pixels = width - 2 * site;
        Sites sites;

        if (__builtin_expect(pixels >= 2 * LANES, 1)) {
            sites_load(layout, &sites, &in, site);
        } else {
            memset(spare_planes, 0, sizeof spare_planes);
            pixels_copy(layout, &spare, 0, &in, site, pixels);
            if (pixels % 2)
                pixel_repeat(layout, &spare, pixels, &spare, pixels - 1);
            sites_load(layout, &sites, &spare, 0);
        }
        render_sites(layout, job, tables, &sites, site, site_row);
        if (__builtin_expect(pixels >= 2 * LANES, 1)) {
            sites_store(layout, &sites, &out, site);
        } else {
            sites_store(layout, &sites, &spare, 0);
            /* Packed 4:2:2 has room for the missing pixel of an odd width: that is padding. */
            if (pixels % 2 && !layout->component[1].step && !layout->site_bytes[1] &&
                layout->model == RG_YUV)
                pixel_repeat(layout, &spare, pixels, &out, width);
            pixels_copy(layout, &out, site, &spare, 0, pixels);
        }
    }
}

/* Renders the rows of sites from `first` up to `end`. */
RG_INLINE void rg_render(const RgLayout *layout, const RgRenderJob *job, int first, int end)
{
    TEAM_SHARED RenderTables tables;

    tables_set(&tables, job);
    for (int site_row = first; site_row < end; site_row++) {
        tables_set_row(&tables, job, site_row);
        team_sync();
        render_row(layout, job, &tables, site_row);
        team_sync();
    }
}
