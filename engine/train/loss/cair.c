/* cair-video's loss, and the backward pass of kernels/heads/cair.h.
 *
 * The classes learn by cross entropy. Each inverse learns by CAIR's PSNR loss from the samples that
 * truly have its look, so that it is exact when a user names the look. */
#include "loss.h"

#define LOOK_WEIGHT 0.5f      /* of the logarithm of the squared error, with a known look */
#define GUESS_WEIGHT 1.0f     /* and with an unknown one */
#define ERROR_FLOOR 5e-5f     /* 43 dB: smaller errors hardly lower the loss */
#define WEAKNESS_WEIGHT 1.0f  /* of the distance from the true weakness */
#define CURVE_STIFFNESS 0.5f  /* of the squared bends in a look's curves */
#define MASK_STIFFNESS 0.004f /* and in its masks */
#define LEAST_SLOPE 0.3f      /* of a last curve */
#define RISE_WEIGHT 100.0f    /* of falling short of that */

static float cross_entropy(const float *logits, int classes, int label, float *grad, Score *score)
{
    softmax(grad, logits, classes);
    const float loss = -logf(grad[label] + 1e-12f);
    score->right += likeliest(grad, 0, classes) == label;
    grad[label] -= 1;
    return loss;
}

static void guess_backward(const float *g, CairGuess *grad)
{
    for (int i = 0; i < 3 * RG_KNOTS; i++)
        for (int term = 0; term < CAIR_CURVE_TERMS; term++)
            grad->curve[i / RG_KNOTS][term] += g[i] * cair_curve_basis(term, i % RG_KNOTS);
    for (int i = 0; i < 3 * 4; i++)
        grad->matrix[i] = CAIR_GUESS_SCALE * g[3 * RG_KNOTS + i];
    for (int i = 0; i < RG_NODES * 3; i++)
        grad->vignette += g[RG_GLOBAL_VALUES + 4 * i + 1] * cair_vignette_basis(i / 3);
}

static void look_backward(const CairLook *look, float weakness, const float *g, CairLook *grad)
{
    for (int i = 0; i < RG_GLOBAL_VALUES; i++) {
        grad->full.global[i] += g[i];
        grad->towards.global[i] += weakness * g[i];
    }
    for (int m = 0; m < CAIR_MASKS; m++) {
        for (int node = 0; node < RG_NODES; node++) {
            for (int i = 0; i < 3 * 4; i++) {
                const float value = g[RG_GLOBAL_VALUES + node * 3 * 4 + i];
                grad->full.cubic[m][i] += look->mask[m][node] * value;
                grad->towards.cubic[m][i] += weakness * look->mask[m][node] * value;
                grad->mask[m][node] +=
                    (look->full.cubic[m][i] + weakness * look->towards.cubic[m][i]) * value;
            }
        }
    }
}

/* Keeps a row of knots smooth, and straight where no picture reaches. */
static float stiffen(const float *knots, ptrdiff_t stride, float *grad, float stiffness)
{
    float loss = 0;

    for (ptrdiff_t i = stride; i < RG_SEGMENTS * stride; i += stride) {
        const float bend = knots[i - stride] - 2 * knots[i] + knots[i + stride];
        loss += stiffness * bend * bend;
        grad[i - stride] += 2 * stiffness * bend;
        grad[i] -= 4 * stiffness * bend;
        grad[i + stride] += 2 * stiffness * bend;
    }
    return loss;
}

/* Keeps a last curve between black and white and rising from the start. Where it is clamped it
 * would learn nothing, and a flat foot would hide a lifted black from grade_pin_black(). */
static float keep_rising(const float *knots, float *grad)
{
    const float over = rg_max(knots[RG_SEGMENTS], 0);
    float loss = RISE_WEIGHT * (knots[0] * knots[0] + over * over);

    grad[0] += 2 * RISE_WEIGHT * knots[0];
    grad[RG_SEGMENTS] += 2 * RISE_WEIGHT * over;
    for (int i = 0; i < RG_SEGMENTS; i++) {
        const float lack = rg_max((LEAST_SLOPE - 1) / RG_SEGMENTS - (knots[i + 1] - knots[i]), 0);
        loss += RISE_WEIGHT * lack * lack;
        grad[i] += 2 * RISE_WEIGHT * lack;
        grad[i + 1] -= 2 * RISE_WEIGHT * lack;
    }
    return loss;
}

static float restrain_look(const CairLook *look, CairLook *grad)
{
    float loss = 0;

    for (size_t curve = 0; curve < 6; curve++) {
        const size_t stage =
            curve < 3 ? offsetof(RgGrade, first_curve) : offsetof(RgGrade, last_curve);
        const size_t start = stage / sizeof(float) + curve % 3 * RG_KNOTS;
        loss += stiffen(look->full.global + start, 1, grad->full.global + start, CURVE_STIFFNESS);
        loss +=
            stiffen(look->towards.global + start, 1, grad->towards.global + start, CURVE_STIFFNESS);
        if (curve >= 3)
            loss += keep_rising(look->full.global + start, grad->full.global + start);
    }
    for (int m = 0; m < CAIR_MASKS; m++) {
        for (ptrdiff_t line = 0; line < RG_KNOTS; line++) {
            loss += stiffen(look->mask[m] + line * RG_KNOTS, 1, grad->mask[m] + line * RG_KNOTS,
                            MASK_STIFFNESS);
            loss += stiffen(look->mask[m] + line, RG_KNOTS, grad->mask[m] + line, MASK_STIFFNESS);
        }
    }
    return loss;
}

/* The loss of the inverse of the sample's own class. */
static float picture_loss(const CairLook *looks, const Sample *sample, CairGuess guess,
                          CairGuess *guess_grad, CairLook *look_grads, Score *score)
{
    const float weight = sample->label == CAIR_UNKNOWN ? GUESS_WEIGHT : LOOK_WEIGHT;
    RgGrade grade = {0}, grad;
    float *g = rg_grade_values(&grad);

    guess.weakness = sample->weakness;
    cair_add(&grade, looks, &guess, sample->label, 1);
    const float squared_error = grade_error(&grade, NULL, 0, sample, &grad).weighted;
    const float loss = weight * logf(squared_error / ERROR_FLOOR + 1);
    score_picture(score, squared_error);
    for (int i = 0; i < RG_GRADE_VALUES; i++)
        g[i] *= weight / (squared_error + ERROR_FLOOR);

    if (sample->label == CAIR_UNKNOWN) {
        guess_backward(g, guess_grad);
        return loss;
    }
    const int look = sample->label - CAIR_FIRST_LOOK;
    look_backward(&looks[look], sample->weakness, g, &look_grads[look]);
    return loss + restrain_look(&looks[look], &look_grads[look]);
}

void cair_loss(const RegradeModel *model, const Sample *sample, const float *output,
               float *output_grad, float *weight_grads, Score *score)
{
    const CairGuess *guess = (const CairGuess *)output;
    CairGuess *grad = memset(output_grad, 0, sizeof *grad);

    score->samples++;
    score->loss += cross_entropy(cair_logits(output), model->heads.classes, sample->label,
                                 output_grad + CAIR_GUESS_VALUES, score);
    if (sample->label != CAIR_NONE)
        score->loss +=
            picture_loss((const CairLook *)(model->weights + model->heads.looks), sample, *guess,
                         grad, (CairLook *)(weight_grads + model->heads.looks), score);

    /* An absolute error leads to the median, so a look at full strength is undone in full. */
    const float excess = guess->weakness - sample->weakness;
    if (sample->label >= CAIR_FIRST_LOOK && (excess > 0 || sample->weakness > 0)) {
        const float distance = sqrtf(excess * excess + 1e-3f);
        score->loss += WEAKNESS_WEIGHT * distance;
        grad->weakness = WEAKNESS_WEIGHT * excess / distance;
    }
}
