/* The denoiser: a running mean in time and a soft threshold in space, on a Haar pyramid of 16-bit
 * integers.
 *
 * Each level splits its picture into 2x2 blocks. A block's mean is a sample of the next level, and
 * its three details are filtered. Chroma starts at level 1, whatever the frame's format. A frame
 * takes these passes, each made of tasks that may run in any order:
 *
 *   import    frame.h      level 0 from the frame
 *   split     pyramid.h    the other levels
 *   measure   measure.h    the noise by level and brightness; and the grade's gain by place
 *   blend     temporal.h   the details into their history, as far as they have stood still
 *   merge     spatial.h    once per level: the history's details, shrunk, onto the clean means
 *
 * The render then moves the frame's samples towards the clean ones: see frame.h. */
#pragma once

#include "../pixel/grade.h"
#include "../pixel/layout.h"

enum {
    RG_DENOISE_LEVELS = 5,
    RG_SHARE_ROWS = 4, /* of blocks, that lose the same share of their noise */
    RG_MEASURE_PERIOD = 2 * RG_DENOISE_LEVELS, /* frames between two measures of a level */
    RG_SAMPLE_BITS =
        14, /* whatever the frame's depth; so the sum of two fits 16 bits with a sign */
    RG_SAMPLE_MOST = (1 << RG_SAMPLE_BITS) - 1,
};

/* The rows that a level keeps for each row of blocks. */
enum {
    RG_VERTICAL, /* the history of the three details */
    RG_HORIZONTAL,
    RG_DIAGONAL,
    RG_BANDS,
    RG_WEIGHT = RG_BANDS, /* that the last frame had in it */
    RG_CHANGE,            /* the sum of the present details' distances from it */
    RG_BLOCK_ROWS,
};

/* The planes of one level, for luma and chroma. */
typedef struct {
    int width, height;
    int stride;          /* in samples */
    int16_t *picture[3]; /* noisy, and at the end clean; with an even number of rows */
    int16_t *blocks[3];  /* with the next level's width and stride */
} RgLevel;

enum { RG_NOISE_KNOTS = RG_SEGMENTS / 2 + 1 };

/* Of one component at one level. */
typedef struct {
    float variance[RG_NOISE_KNOTS]; /* of a vertical or a horizontal detail, by brightness */
    float diagonal;                 /* that of a diagonal one, over that */
    float usual;                    /* the variance in a usual patch, which may be texture */
} RgNoise;

typedef struct {
    RgNoise noise[RG_DENOISE_LEVELS][3];
    float share[RG_NODES]; /* of the noise that is to go, across the frame */
    float gain;            /* the mean of how far the grade magnifies it */
} RgDenoiseMeasures;

typedef struct {
    RgLevel level[RG_DENOISE_LEVELS + 1]; /* the last has only means */
    RgDenoiseMeasures *measures;          /* NULL if the frame is not to be denoised */
    int components;
    int black, white; /* their luma, in samples */
    float step;       /* one code value, likewise */
    int age;          /* frames in the history */
    float amount;     /* 1 is what the noise and the gain call for */
} RgDenoise;

typedef enum {
    RG_PASS_IMPORT,
    RG_PASS_SPLIT,
    RG_PASS_MEASURE,
    RG_PASS_BLEND,
    RG_PASS_MERGE, /* of the coarsest level; the finer ones follow */
    RG_DENOISE_PASSES = RG_PASS_MERGE + RG_DENOISE_LEVELS,
} RgDenoisePass;

/* One code value of a frame, in samples. */
RG_INLINE float rg_sample_step(const RgLayout *layout)
{
    return (float)(1 << RG_SAMPLE_BITS) / (float)(1 << layout->depth);
}

RG_INLINE int rg_level_components(const RgDenoise *denoise, int level)
{
    return level ? denoise->components : 1;
}

/* How many tasks cover a level, at so many `rows` of blocks each. */
RG_INLINE int rg_level_tasks(const RgDenoise *denoise, int level, int rows)
{
    return (denoise->level[level + 1].height + rows - 1) / rows;
}

RG_INLINE int rg_merged_level(int pass)
{
    return RG_DENOISE_PASSES - 1 - pass;
}

RG_INLINE int rg_denoise_tasks(const RgDenoise *denoise, int pass, int rows)
{
    int tasks = 0;

    switch (pass) {
    case RG_PASS_IMPORT:
        return rg_level_tasks(denoise, 0, rows);
    case RG_PASS_SPLIT:
        return denoise->components * denoise->level[RG_DENOISE_LEVELS].height;
    case RG_PASS_MEASURE:
        return denoise->components * RG_DENOISE_LEVELS + 1;
    case RG_PASS_BLEND:
        for (int level = 0; level < RG_DENOISE_LEVELS; level++)
            tasks += rg_level_tasks(denoise, level, rows);
        return tasks;
    default:
        return rg_level_tasks(denoise, rg_merged_level(pass), rows);
    }
}
