/* What is minimised, from a network's output onwards, with its gradients. */
#pragma once

#include "engine/model/model.h"
#include "engine/train/simulate/sample.h"

/* Sums over samples. */
typedef struct {
    double samples, loss;
    double graded, decibels; /* the samples that needed a grade, and the PSNR that it reached */
    double right;            /* those whose label was predicted */
} Score;

/* Each adds a sample to the score, writes the loss's gradient for `output` to `output_grad`, and
 * adds that for any weights which it reads itself to `weight_grads`. */
typedef void Loss(const RegradeModel *model, const Sample *sample, const float *output,
                  float *output_grad, float *weight_grads, Score *score);
Loss lpf_loss, cair_loss;

/* The same for an image-to-image network, whose output and target have a vector for each of side x
 * side pixels. CAIR's loss is the PSNR; DeepLPF's is the distance in Lab plus MS-SSIM. */
typedef void ImageLoss(const float *output, const float *target, int side, float *output_grad,
                       Score *score);
ImageLoss psnr_loss, lab_loss;

/* lab_loss() with any weights for its two terms. */
typedef struct {
    float distance, structure;
} LabWeights;
void lab_and_ms_ssim(const float *output, const float *target, int side, LabWeights weights,
                     float *output_grad, Score *score);

/* Two views of one picture, with other clutter, should get the same answer. Adds the loss of their
 * disagreement to the score, and its gradients to theirs. */
void twin_loss(const RgHeads *heads, const float *outputs, float *output_grads, Score *score);

typedef struct {
    float weighted; /* what is minimised */
    float plain;    /* the mean squared error */
} GradeError;

/* A grade's error on the sample's pixels, with its gradient in `grad`. Errors of colour count
 * `colour_weight` times more. Black is to stay black, or to become what `style` makes of it if that
 * is not NULL. */
GradeError grade_error(const RgGrade *grade, const RgGrade *style, float colour_weight,
                       const Sample *sample, RgGrade *grad);

/* Whether an output belongs to one of the dense head's cells. */
static inline bool is_cell(const RgHeads *heads, int index)
{
    return heads->dense && index >= heads->dense + (int)(offsetof(LpfDense, cell) / sizeof(float));
}

static inline double mean_decibels(const Score *score)
{
    return score->decibels / MAX(score->graded, 1);
}

static inline void score_picture(Score *score, float squared_error)
{
    score->graded++;
    score->decibels -= 10 * log10(squared_error + 1e-6);
}
