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

/* The mean squared error of a grade on the sample's pixels. Writes its gradient to `grad`. */
float grade_error(const RgGrade *grade, const Sample *sample, RgGrade *grad);

static inline void score_picture(Score *score, float squared_error)
{
    score->graded++;
    score->decibels -= 10 * log10(squared_error + 1e-6);
}
