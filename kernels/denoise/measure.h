/* Measures the noise, and how far the grade magnifies it. Scalar lanes only.
 *
 * A patch's details vary in space by the noise and the texture, and in time by the noise and the
 * motion. The lesser of the two is taken, and of the patches of each brightness the quietest. */
#pragma once

#include "../pixel/job.h"
#include "../pixel/trace.h"
#include "noise.h"

constexpr int PATCH = 4;    /* blocks along a side */
constexpr int LATTICE = 24; /* the most patches along a side of the frame */
constexpr int BINS_PER_OCTAVE = 4;
constexpr int BINS = 20 * BINS_PER_OCTAVE; /* of a histogram of variances */
constexpr int CLIPPED = 64;  /* a patch this near to black or white has lost its noise */
constexpr int YOUNG_AGE = 3; /* below this, each frame's measures replace the last */

/* Percentiles of the patches, and how far the first lies below the mean if there is only noise. */
#define QUIET 0.1f
#define MIDDLING 0.4f
#define USUAL 0.6f
#define QUIET_TO_MEAN 1.5f
/* Noise alone puts MIDDLING at most this far above QUIET. Where they lie further apart, even the
 * quiet patches may be texture. */
#define NOISE_SPREAD 1.5f
#define MOST_OVER_POOLED 1.5f /* for one brightness, which may have no flat patch */
#define FEW_PATCHES 8.0f      /* with so many, a brightness has half a say against all of them */
#define IN_TIME_BIAS 1.18f    /* the lesser of two measures of the same noise lies below it */
#define HISTORY_ERROR 0.35f   /* over the noise, for each unit of the last weight */
#define FAST_FADE 0.03f       /* of the brightness, in one frame */
#define MEASURE_PACE 0.25f

#define GAIN_SPAN 0.1f /* of the tones, over which the grade's slope is taken */
#define FULL_SHARE_GAIN 1.7f

typedef struct {
    int brightness;
    float variance; /* of all three bands together */
    float diagonal; /* the share of that band */
} Patch;

RG_INLINE Patch measure_patch(const RgDenoise *denoise, int index, int c, int left, int top)
{
    const RgLevel *level = &denoise->level[index];
    const float count = PATCH * PATCH;
    float sum[RG_BANDS] = {0, 0, 0}, squares[RG_BANDS] = {0, 0, 0}, in_space = RG_TINY;
    int brightness = 0, weights = 0, change = 0;

    for (int y = top; y < top + PATCH; y++) {
        const BlockRow row = block_row_at(level, c, y);
        const int16_t *means = picture_row(level + 1, 0, y);

        for (int x = left; x < left + PATCH; x++) {
            vs detail[RG_BANDS];

            split_blocks(&row, x, detail);
            UNROLLED_FOR (band, RG_BANDS) {
                sum[band] += (float)detail[band];
                squares[band] += (float)(detail[band] * detail[band]);
            }
            weights += block_row_of(level, c, y & ~1, RG_WEIGHT)[x];
            change += block_row_of(level, c, y & ~1, RG_CHANGE)[x];
            brightness += means[x];
        }
    }
    UNROLLED_FOR (band, RG_BANDS) {
        squares[band] = rg_max(squares[band] - sum[band] * sum[band] / count, 0) / (count - 1);
        in_space += squares[band];
    }
    /* Each change is of two blocks, and part of it is the history's own error. */
    const float deviation = (float)change / (2 * count * RG_BANDS * MEAN_ABSOLUTE);
    const float in_time = IN_TIME_BIAS * RG_BANDS * deviation * deviation /
                          (1 + HISTORY_ERROR * (float)weights / (count * INT16_MAX));
    const Patch patch = {brightness / (PATCH * PATCH),
                         denoise->age ? rg_min(in_space, in_time) : in_space,
                         squares[RG_DIAGONAL] / in_space};
    return patch;
}

/* Of the patches' variances. All weights are short binary fractions, so no sum depends on its
 * order. */
typedef struct {
    float by_knot[RG_NOISE_KNOTS][BINS];
    float pooled[BINS];
    float diagonal[BINS]; /* the sums of the patches' shares */
} Histograms;

RG_INLINE void histograms_add(Histograms *histograms, Patch patch, int black)
{
    const int bin = rg_clamp_int((int)(log2f(patch.variance + 1) * BINS_PER_OCTAVE), 0, BINS - 1);
    const int tone = tone_of(patch.brightness, black);

    rg_accumulate(&histograms->by_knot[tone / 2][bin], 0.5f);
    rg_accumulate(&histograms->by_knot[(tone + 1) / 2][bin], 0.5f);
    rg_accumulate(&histograms->pooled[bin], 1);
    rg_accumulate(&histograms->diagonal[bin], roundf(256 * patch.diagonal) / 256);
}

RG_INLINE float total_of(const float counts[BINS])
{
    float total = 0;

    for (int bin = 0; bin < BINS; bin++)
        total += counts[bin];
    return total;
}

/* The variance that so many patches lie below. */
RG_INLINE float variance_of_rank(const float counts[BINS], float rank)
{
    int bin = 0;

    for (; bin < BINS - 1 && counts[bin] < rank; bin++)
        rank -= counts[bin];
    return exp2f(((float)bin + rank / (counts[bin] + RG_TINY)) / BINS_PER_OCTAVE);
}

/* That of the quiet patches, as far as they look like noise. */
RG_INLINE float noise_in(const float counts[BINS], float total)
{
    const float quiet = variance_of_rank(counts, QUIET * total);

    return quiet * rg_min(NOISE_SPREAD * quiet / variance_of_rank(counts, MIDDLING * total), 1);
}

/* The diagonal band's variance over each other's, in the quieter patches. */
RG_INLINE float diagonal_ratio(const Histograms *histograms, float total)
{
    float patches = 1, shares = 1.0f / RG_BANDS;

    for (int bin = 0; bin < BINS && patches < MIDDLING * total; bin++) {
        patches += histograms->pooled[bin];
        shares += histograms->diagonal[bin];
    }
    return rg_clamp(2 * shares / (patches - shares), 0.35f, 1.2f);
}

/* Whether the noise is still unknown, or may be changing fast. */
RG_INLINE bool is_unsettled(const RgDenoise *denoise)
{
    return denoise->age < YOUNG_AGE || fabsf(denoise->fade) > FAST_FADE;
}

RG_INLINE void follow_measure(float *value, float found, const RgDenoise *denoise)
{
    *value = is_unsettled(denoise) ? found : rg_lerp(*value, found, MEASURE_PACE);
}

RG_INLINE void measure_noise(const RgDenoise *denoise, int index, int c)
{
    TEAM_SHARED Histograms histograms;
    const RgLevel *blocks = &denoise->level[index + 1];
    const int across = rg_min_int(blocks->width / PATCH, LATTICE),
              down = rg_min_int(blocks->height / PATCH, LATTICE);
    RgNoise *noise = &denoise->measures->noise[index][c];

    team_copy(&histograms, NULL, sizeof histograms);
    TEAM_FOR (i, across * down) {
        const Patch patch = measure_patch(denoise, index, c, i % across * blocks->width / across,
                                          i / across * blocks->height / down);
        if (patch.brightness > denoise->black + CLIPPED &&
            patch.brightness < denoise->white - CLIPPED)
            histograms_add(&histograms, patch, denoise->black);
    }
    team_sync();

    const float total = total_of(histograms.pooled), diagonal = diagonal_ratio(&histograms, total);
    /* Patches of one flat colour, as in a slide, say nothing of the camera beside it. */
    const float flat = histograms.pooled[0], pooled = noise_in(histograms.pooled, total);
    const float most =
        MOST_OVER_POOLED * variance_of_rank(histograms.pooled, flat + QUIET * (total - flat));
    TEAM_FOR (knot, RG_NOISE_KNOTS) {
        const float count = total_of(histograms.by_knot[knot]);
        const float own = rg_min(noise_in(histograms.by_knot[knot], count), most);
        const float found = rg_lerp(pooled, own, count / (count + FEW_PATCHES));

        follow_measure(&noise->variance[knot], QUIET_TO_MEAN * found / (2 + diagonal), denoise);
    }
    if (team_leads()) {
        follow_measure(&noise->diagonal, diagonal, denoise);
        follow_measure(&noise->usual,
                       variance_of_rank(histograms.pooled, USUAL * total) / (2 + diagonal),
                       denoise);
    }
}

/* The darkest tone around a place, from 0 to 1: where noise shows most. */
RG_INLINE float darkest_near(const RgDenoise *denoise, float x, float y)
{
    const RgLevel *cells = &denoise->level[RG_DENOISE_LEVELS];
    const float reach = 0.5f / RG_SEGMENTS;
    int darkest = RG_SAMPLE_MOST;

    UNROLLED_FOR (down, 3) {
        const int row = (int)((y + (float)(down - 1) * reach) * (float)cells->height);
        UNROLLED_FOR (across, 3) {
            const int column = (int)((x + (float)(across - 1) * reach) * (float)cells->width);
            darkest = rg_min_int(
                darkest, picture_row(cells, 0, row)[rg_clamp_int(column, 0, cells->width - 1)]);
        }
    }
    return (float)(darkest - denoise->black) / (float)(denoise->white - denoise->black);
}

/* How many times the grade multiplies small differences there. */
RG_INLINE float gain_near(const RgRenderJob *job, float x, float y)
{
    const float low = rg_clamp(darkest_near(&job->denoise, x, y) - GAIN_SPAN / 2, 0, 1 - GAIN_SPAN);
    float squares = 0;
    RgTrace ends[2];

    UNROLLED_FOR (end, 2) {
        const float grey = low + (float)end * GAIN_SPAN, rgb[3] = {grey, grey, grey};
        rg_trace(&ends[end], &job->placed->grade, rgb, 0.5f + (x - 0.5f) * job->placed->zoom[0],
                 0.5f + (y - 0.5f) * job->placed->zoom[1]);
    }
    UNROLLED_FOR (c, 3) {
        const float slope =
            rg_lerp(1, (ends[1].out[c] - ends[0].out[c]) / GAIN_SPAN, job->strength);
        squares += slope * slope;
    }
    return sqrtf(squares / 3);
}

/* The part of the output's noise power that a gain has added. */
RG_INLINE float added_by(float gain)
{
    return 1 - 1 / rg_max(gain * gain, 1);
}

RG_INLINE void measure_gain(const RgRenderJob *job)
{
    const RgDenoise *denoise = &job->denoise;
    float sum = 0;

    TEAM_FOR (node, RG_NODES) {
        const int row = node / RG_KNOTS, column = node % RG_KNOTS;
        const float gain = gain_near(job, (float)column / RG_SEGMENTS, (float)row / RG_SEGMENTS);
        const float called_for = rg_min(added_by(gain) / added_by(FULL_SHARE_GAIN), 1);

        denoise->measures->share[node] = rg_min(denoise->amount * called_for, 1);
        sum += gain;
    }
    team_sum(&sum, 1);
    if (team_leads())
        denoise->measures->gain = sum / RG_NODES;
}

/* One task of RG_PASS_MEASURE. Noise changes slowly, so in a long history the levels take turns. */
RG_INLINE void rg_measure(const RgRenderJob *job, int task)
{
    const RgDenoise *denoise = &job->denoise;
    const int index = task / denoise->components, c = task % denoise->components;

    if (index == RG_DENOISE_LEVELS)
        measure_gain(job);
    else if (c < rg_level_components(denoise, index) && !denoise->repeats &&
             (is_unsettled(denoise) || denoise->age % RG_MEASURE_PERIOD == 2 * index))
        measure_noise(denoise, index, c);
}
