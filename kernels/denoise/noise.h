/* From what has been measured to the noise that the filters assume. Variances are of one detail, in
 * squared samples. A detail is a quarter of a sum, so white noise falls to a quarter at each level.
 */
#pragma once

#include "pyramid.h"

#define SQUARED_LEVEL 4096.0f           /* an 8-bit level, squared */
#define MOST_NOISE (64 * SQUARED_LEVEL) /* more would saturate change_around() */
#define MEAN_ABSOLUTE 0.8f              /* of normal noise, over its deviation */

/* Texture grows from one level to the next, and noise falls. So a level is taken to have at most
 * this part of the finer one's noise, */
#define MOST_PER_LEVEL 0.33f
/* unless it is as weak as noise whose fine part a codec has dropped. At the finest level: */
#define HIDDEN_NOISE (0.5f * SQUARED_LEVEL)

/* A codec keeps noise in some blocks and drops it in others, so the quietest patches say too
 * little. The usual patch is trusted too, up to this at the finest level: */
#define MOST_CODED_LUMA (0.2f * SQUARED_LEVEL)
#define MOST_CODED_CHROMA (0.1f * SQUARED_LEVEL)
#define CODED_PER_LEVEL 0.4f

/* It also repeats its errors from frame to frame, where no measure tells them from the picture.
 * Across this range of the grade's gain they come to show as blotches, and are assumed to be: */
#define BLOTCH_GAINS 4.0f, 9.0f
#define FROZEN_LUMA 0.04f /* in squared code values, at the finest level */
#define FROZEN_CHROMA 0.18f
#define FROZEN_LUMA_PER_LEVEL 0.25f
#define FROZEN_CHROMA_PER_LEVEL 0.45f

/* Noise of up to so many times the rounding to code values is not worth any texture. */
#define ROUNDING_ONLY 1.2f, 3.5f

/* One of RG_SEGMENTS ranges of brightness: steps of 4 levels in the dark, and of 32 from 36 up. */
RG_INLINE vs tone_of(vs brightness, int black)
{
    const vs above_black = vs_max(brightness - vs_splat(black), vs_splat(0));

    return vs_min(above_black >> 8, (above_black >> 11) + vs_splat(8));
}

RG_INLINE int finest_level(int c)
{
    return c ? 1 : 0;
}

/* An amount above 1 treats the picture as noisier than it is. */
RG_INLINE float overstated(const RgDenoise *denoise, float variance)
{
    return rg_min(variance * rg_max(denoise->amount, 1), MOST_NOISE);
}

/* The noise that the history cannot average away. */
RG_INLINE float frozen_variance(const RgDenoise *denoise, int index, int c)
{
    float variance = (c ? FROZEN_CHROMA : FROZEN_LUMA) * denoise->step * denoise->step *
                     rg_smoothstep(denoise->measures->gain, BLOTCH_GAINS);

    for (int level = finest_level(c); level < index; level++)
        variance *= c ? FROZEN_CHROMA_PER_LEVEL : FROZEN_LUMA_PER_LEVEL;
    return overstated(denoise, variance);
}

RG_INLINE float variance_at_knot(const RgDenoise *denoise, int index, int c, int knot)
{
    const RgDenoiseMeasures *measures = denoise->measures;
    float variance = measures->noise[finest_level(c)][c].variance[knot];
    /* With no history, texture passes for hidden or coded noise much more often. */
    const float doubt = denoise->age ? 1 : 0.25f;
    float rounding = denoise->step * denoise->step / (4 * 12);
    float hidden = doubt * HIDDEN_NOISE,
          most_coded = doubt * (c ? MOST_CODED_CHROMA : MOST_CODED_LUMA);

    for (int level = finest_level(c) + 1; level <= index; level++) {
        rounding /= 4;
        hidden *= MOST_PER_LEVEL;
        most_coded *= CODED_PER_LEVEL;
        variance = rg_min(measures->noise[level][c].variance[knot],
                          rg_max(variance * MOST_PER_LEVEL, hidden));
    }
    variance = rg_max(variance, rg_min(measures->noise[index][c].usual, most_coded));
    variance *= rg_smoothstep(variance / rounding, ROUNDING_ONLY);
    return rg_max(overstated(denoise, variance), frozen_variance(denoise, index, c));
}

/* The deviation for a tone. Each knot lies on every second one. */
RG_INLINE float noise_at(const RgDenoise *denoise, int index, int c, int tone)
{
    const float below = variance_at_knot(denoise, index, c, tone / 2),
                above = variance_at_knot(denoise, index, c, (tone + 1) / 2);

    return sqrtf((below + above) / 2 + RG_TINY);
}
