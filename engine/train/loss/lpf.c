/* lpf-video's loss, and the backward pass of kernels/heads/lpf.h. */
#include "kernels/heads/lpf.h"
#include "loss.h"

#define PICTURE_WEIGHT 0.3f /* of the logarithm of the squared error */
#define ERROR_FLOOR 5e-4f   /* 33 dB: a target is no more exact than that */
#define GOOD_WEIGHT 0.15f   /* of a good picture's, which the gate mostly spares anyway */
#define NEED_WEIGHT 0.4f    /* of the gate's cross entropy */
#define RESTRAINT 2e-4f     /* of the squared outputs, which keeps idle filters neutral */

static void matrix_backward(const LpfOutput *output, const RgGrade *grade, const RgGrade *g,
                            LpfOutput *grad)
{
    for (int c = 0; c < 3; c++) {
        for (int from = 0; from < 4; from++) {
            const float log_gain =
                g->matrix[c][from] * (grade->matrix[c][from] + (float)(c == from));
            grad->exposure += log_gain;
            grad->balance[c] += 0.25f * log_gain;
            grad->matrix[c][from] = g->matrix[c][from] * lpf_gain(output, c) *
                                    (from < 3 ? LPF_MATRIX_SCALE : LPF_OFFSET_SCALE);
        }
    }
}

static void tone_backward(const RgGrade *grade, const RgGrade *g, LpfOutput *grad)
{
    for (int segment = 0; segment < RG_SEGMENTS; segment++) {
        const float rise =
            rg_last_knot(grade, 1, 0, segment + 1) - rg_last_knot(grade, 1, 0, segment);
        float log_slope = 0;

        for (int knot = 1; knot < RG_SEGMENTS; knot++)
            log_slope +=
                (g->last_curve[0][knot] + g->last_curve[1][knot] + g->last_curve[2][knot]) * rise *
                ((float)(segment < knot) - rg_last_knot(grade, 1, 0, knot));
        for (int term = 0; term < LPF_TONE_TERMS; term++)
            grad->tone[term] += log_slope * lpf_tone_basis(term, segment);
    }
}

/* From the gradient of a filter's weight at one node to that of its shape. */
static void weight_backward(const LpfShape *shape, bool elliptical, const float turned[2],
                            float weight_grad, LpfShape *grad, float *angle_grad)
{
    float turned_grad[2] = {0, 0};

    for (int axis = 0; axis < 2; axis++) {
        const float width = shape->width[axis];
        if (elliptical) {
            turned_grad[axis] = -2 * weight_grad * turned[axis] / (width * width);
            grad->width[axis] -= turned_grad[axis] * turned[axis] / width;
        } else if (axis == (turned[0] >= 0)) {
            turned_grad[0] = weight_grad / (2 * width);
            grad->width[axis] -= turned_grad[0] * turned[0] / width;
        }
    }
    grad->centre[0] -= turned_grad[0] * shape->cosine - turned_grad[1] * shape->sine;
    grad->centre[1] -= turned_grad[0] * shape->sine + turned_grad[1] * shape->cosine;
    *angle_grad += turned_grad[0] * turned[1] - turned_grad[1] * turned[0];
}

static void shape_backward(const LpfShape *shape, const LpfShape *g, LpfFilter *grad)
{
    for (int c = 0; c < 3; c++) {
        const float bounded = logf(shape->scale[c] + 1);
        const float raw = g->scale[c] * (shape->scale[c] + 1) * (1 - bounded * bounded);
        grad->brightness += raw;
        grad->tint[c] = LPF_TINT_SCALE * raw;
    }
    for (int axis = 0; axis < 2; axis++) {
        const float share = (shape->width[axis] - LPF_LEAST_WIDTH) / LPF_WIDTH_RANGE;
        grad->centre[axis] = g->centre[axis] * (1 - shape->centre[axis] * shape->centre[axis]);
        grad->width[axis] = g->width[axis] * LPF_WIDTH_RANGE * share * (1 - share);
    }
}

/* Returns, in `fusion_grad`, the gradient of the node's fused scale. */
static void cubic_backward(const LpfNode *node, const float (*g)[4], LpfOutput *grad,
                           float fusion_grad[3])
{
    for (int c = 0; c < 3; c++) {
        fusion_grad[c] = 0;
        UNROLLED_FOR (power, 4) {
            const int first = lpf_first_term(power);
            if (node->fusion[c] > LPF_LEAST_FUSION)
                fusion_grad[c] += g[c][power] * node->cubic[c][power];
            for (int i = 0; i < lpf_first_term(power + 1) - first; i++)
                grad->cubic[c][first + i] +=
                    g[c][power] * node->fusion[c] * LPF_CUBIC_SCALE * node->monomial[i];
        }
    }
}

static void field_backward(const LpfOutput *output, int filters, const RgGrade *g, LpfOutput *grad)
{
    LpfShape shapes[LPF_MOST_FILTERS], shape_grads[LPF_MOST_FILTERS] = {0};

    for (int i = 0; i < filters; i++)
        shapes[i] = lpf_shape(output, i);
    for (int index = 0; index < RG_NODES; index++) {
        LpfNode node;
        float fusion_grad[3];

        lpf_node(&node, output, shapes, filters, index);
        cubic_backward(&node, g->field[index], grad, fusion_grad);
        for (int i = 0; i < filters; i++) {
            const bool elliptical = lpf_is_elliptical(i);
            const float weight = node.weight[i];
            float weight_grad = 0;

            for (int c = 0; c < 3; c++) {
                const float factor_grad = fusion_grad[c] * node.product[elliptical][c] /
                                          (1 + shapes[i].scale[c] * weight);
                shape_grads[i].scale[c] += factor_grad * weight;
                weight_grad += factor_grad * shapes[i].scale[c];
            }
            if (weight > 0 && (elliptical || weight < 1))
                weight_backward(&shapes[i], elliptical, node.turned[i], weight_grad,
                                &shape_grads[i], &grad->filter[i].angle);
        }
    }
    for (int i = 0; i < filters; i++)
        shape_backward(&shapes[i], &shape_grads[i], &grad->filter[i]);
}

void lpf_loss(const RegradeModel *model, const Sample *sample, const float *output,
              float *output_grad, G_GNUC_UNUSED float *weight_grads, Score *score)
{
    const LpfOutput *named = (const LpfOutput *)output;
    LpfOutput *grad = memset(output_grad, 0, (size_t)model->heads.outputs * sizeof(float));
    RgGrade grade, grade_grad;

    lpf_grade(&grade, named, model->heads.filters, model->heads.local);
    const float squared_error = grade_error(&grade, sample, &grade_grad);
    matrix_backward(named, &grade, &grade_grad, grad);
    tone_backward(&grade, &grade_grad, grad);
    if (model->heads.local)
        field_backward(named, model->heads.filters, &grade_grad, grad);

    const float weight = PICTURE_WEIGHT * (sample->label ? 1 : GOOD_WEIGHT);
    const float need = rg_sigmoid(named->need);
    score->loss += weight * logf(squared_error / ERROR_FLOOR + 1) -
                   NEED_WEIGHT * logf((sample->label ? need : 1 - need) + 1e-7f);
    for (int i = 0; i < model->heads.outputs; i++) {
        score->loss += RESTRAINT * output[i] * output[i];
        output_grad[i] =
            output_grad[i] * weight / (squared_error + ERROR_FLOOR) + 2 * RESTRAINT * output[i];
    }
    grad->need += NEED_WEIGHT * (need - (float)sample->label);

    score->samples++;
    score->right += (need > 0.5f) == sample->label;
    if (sample->label)
        score_picture(score, squared_error);
}
