/* The denoiser: a running mean in time and a soft threshold in space, on a Haar pyramid of 16-bit
 * integers.
 *
 * Each level splits its picture into 2x2 blocks. A block's mean is a sample of the next level, and
 * its three details are filtered. Chroma starts at level 1, whatever the frame's format. A frame
 * takes these passes, each made of tasks that may run in any order:
 *
 *   split     temporal.h   once per level: the next level, and the details into their history
 *   measure   measure.h    the noise by level and brightness; and the grade's gain by place
 *   merge     spatial.h    once per level: the history's details, shrunk, onto the clean means
 *
 * The first pass also imports the frame, and the render then moves the frame's samples towards the
 * clean ones: see frame.h. */
#pragma once

#include "../pixel/grade.h"
#include "../pixel/layout.h"

constexpr int RG_DENOISE_LEVELS = 5;
constexpr int RG_SHARE_ROWS = 4; /* of blocks, that lose the same share of their noise */
/* Frames between two measures of a level. Odd, in case a repeat goes unnoticed. */
constexpr int RG_MEASURE_PERIOD = 2 * RG_DENOISE_LEVELS + 1;
constexpr int RG_SAMPLE_BITS = 14; /* at any depth; the sum of two fits an int16_t */
constexpr int RG_SAMPLE_MOST = (1 << RG_SAMPLE_BITS) - 1;

/* The rows that a level keeps for each row of blocks. */
enum {
    RG_VERTICAL, /* the history of the three details */
    RG_HORIZONTAL,
    RG_DIAGONAL,
    /* Two rows of blocks share the first one's of these. */
    RG_WEIGHT, /* that the last frame had in it */
    RG_CHANGE, /* the sum of that frame's distances from it */
    RG_BLOCK_ROWS,
};
constexpr int RG_BANDS = RG_WEIGHT;

/* The planes of one level, for luma and chroma. */
typedef struct {
    int width, height;
    int stride;          /* in samples */
    int16_t *picture[3]; /* noisy, and at the end clean; with an even number of rows */
    int16_t *blocks[3];  /* with the next level's width and stride */
} RgLevel;

constexpr int RG_NOISE_KNOTS = RG_SEGMENTS / 2 + 1;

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
    bool repeats;     /* the last frame, and so adds nothing to the history */
    float fade;       /* the share by which the picture has brightened all over since then */
    float amount;     /* 1 is what the noise and the gain call for */
} RgDenoise;

/* the splits come before it, and the merges after */
constexpr int RG_PASS_MEASURE = RG_DENOISE_LEVELS;
constexpr int RG_DENOISE_PASSES = 2 * RG_DENOISE_LEVELS + 1;

/* One code value of a frame, in samples. */
RG_INLINE float rg_sample_step(const RgLayout *layout)
{
    return (float)(1 << RG_SAMPLE_BITS) / (float)(1 << layout->depth);
}

RG_INLINE int rg_level_components(const RgDenoise *denoise, int level)
{
    return level ? denoise->components : 1;
}

RG_INLINE int rg_pass_level(int pass)
{
    return pass < RG_PASS_MEASURE ? pass : RG_DENOISE_PASSES - 1 - pass;
}

/* How many tasks a pass has, at so many `rows` of blocks each, which is an even number. */
RG_INLINE int rg_denoise_tasks(const RgDenoise *denoise, int pass, int rows)
{
    return pass == RG_PASS_MEASURE
               ? denoise->components * RG_DENOISE_LEVELS + 1
               : (denoise->level[rg_pass_level(pass) + 1].height + rows - 1) / rows;
}
