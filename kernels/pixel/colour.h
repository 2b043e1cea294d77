/* Between a frame's samples, in code values, and R'G'B' in [0, 1]. */
#pragma once

#include "../simd/lanes.h"
#include "layout.h"

typedef struct {
    float scale, offset;                      /* of Y, or of R, G and B */
    float from_u[3], from_v[3], from_zero[3]; /* what chroma adds to R, G and B */
    float to_yuv[3][3], range;                /* from a change in R'G'B' to one in code values */
} RgConversion;

RG_INLINE RgConversion rg_conversion(const RgCoding *coding)
{
    const float *luma = coding->luma;
    const float blue = 2 * (1 - luma[2]) / coding->chroma_range;
    const float red = 2 * (1 - luma[0]) / coding->chroma_range;
    RgConversion self = {1 / coding->range,
                         -coding->black / coding->range,
                         {0, -blue * luma[2] / luma[1], blue},
                         {red, -red * luma[0] / luma[1], 0}};

    UNROLLED_FOR (c, 3) {
        self.from_zero[c] = self.offset - (self.from_u[c] + self.from_v[c]) * coding->chroma_zero;
        self.to_yuv[0][c] = luma[c] * coding->range;
        self.to_yuv[1][c] = ((float)(c == 2) - luma[c]) / blue;
        self.to_yuv[2][c] = ((float)(c == 0) - luma[c]) / red;
    }
    self.range = coding->range;
    return self;
}

/* A pixel's colour from its samples. Grey has only the first. */
RG_INLINE void rg_decode(RgColourModel model, const RgConversion *self, const vf samples[3],
                         vf rgb[3])
{
    UNROLLED_FOR (c, 3) {
        vf offset = vf_splat(model == RG_YUV ? self->from_zero[c] : self->offset);
        if (model == RG_YUV && c != 0)
            offset += self->from_u[c] * samples[1];
        if (model == RG_YUV && c != 2)
            offset += self->from_v[c] * samples[2];
        rgb[c] = vf_unit(samples[model == RG_RGB ? c : 0] * self->scale + offset);
    }
}

/* Moves a sample of component `c` by the mean change of the `count` pixels that share it, given the
 * sum of their changes in R'G'B'. */
RG_INLINE vf rg_encode_change(RgColourModel model, const RgConversion *self, int c, vf sample,
                              const vf sum[3], int count)
{
    if (model == RG_RGB)
        return sample + sum[c] * self->range;
    UNROLLED_FOR (from, 3)
        sample += self->to_yuv[c][from] * (1 / (float)count) * sum[from];
    return sample;
}
