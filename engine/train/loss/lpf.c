/* lpf-video's loss, and the backward pass of kernels/heads/lpf.h. */
#include "kernels/heads/lpf.h"
#include "loss.h"

#define PICTURE_WEIGHT 0.3f  /* of the logarithm of the squared error */
#define ERROR_FLOOR 5e-4f    /* 33 dB: a target is no more exact than that */
#define COLOUR_WEIGHT 2.0f   /* a cast is easier to see than a wrong exposure, and to guess */
#define GOOD_WEIGHT 0.15f    /* of a good picture's, which the gate mostly spares anyway */
#define NEED_WEIGHT 0.4f     /* of the gate's cross entropy */
#define RESTRAINT 2e-4f      /* of the squared outputs, which keeps idle filters neutral */
#define CELL_RESTRAINT 2e-5f /* likewise for the dense head's, of which there are many more */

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

static void tone_backward(const RgGrade *grade, const RgGrade *g, int c, LpfOutput *grad,
                          LpfDense *dense_grad)
{
    for (int segment = 0; segment < RG_SEGMENTS; segment++) {
        const float rise =
            rg_last_knot(grade, 1, c, segment + 1) - rg_last_knot(grade, 1, c, segment);
        float log_slope = 0;

        for (int knot = 1; knot < RG_SEGMENTS; knot++)
            log_slope += g->last_curve[c][knot] * rise *
                         ((float)(segment < knot) - rg_last_knot(grade, 1, c, knot));
        for (int term = 0; term < LPF_TONE_TERMS; term++) {
            const float term_grad = log_slope * lpf_tone_basis(term, segment);
            grad->tone[term] += term_grad;
            if (dense_grad)
                dense_grad->tone[c][term] += LPF_CHANNEL_SCALE * term_grad;
        }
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

static void cells_backward(const LpfNode *node, int index, const float (*g)[4], LpfDense *grad)
{
    float bezier[4] = {0};

    for (int i = 0; i < 3 * 4; i++)
        bezier[i % 4] += g[i / 4][i % 4] * node->fusion[i / 4];
    /* For the logarithm of each slope. */
    const float low = node->slope[0] * (bezier[1] - bezier[2] + bezier[3] / 3),
                high = node->slope[2] * bezier[3] / 3,
                all = low + high + node->slope[1] * (bezier[2] - 2 * bezier[3] / 3);
    const float sum = node->slope[0] + node->slope[1] + node->slope[2];

    for (int corner = 0; corner < 4; corner++) {
        LpfCell *cell = &grad->cell[lpf_cell_at(index, corner)];
        cell->gain += all / 4;
        cell->shadows += (low - all * node->slope[0] / sum) / 4;
        cell->highlights += (high - all * node->slope[2] / sum) / 4;
    }
}

static void field_backward(const LpfOutput *output, const LpfDense *dense, int filters,
                           const RgGrade *g, LpfOutput *grad, LpfDense *dense_grad)
{
    LpfShape shapes[LPF_MOST_FILTERS], shape_grads[LPF_MOST_FILTERS] = {0};

    for (int i = 0; i < filters; i++)
        shapes[i] = lpf_shape(output, i);
    for (int index = 0; index < RG_NODES; index++) {
        LpfNode node;
        float fusion_grad[3];

        lpf_node(&node, output, dense, shapes, filters, index);
        if (dense)
            cells_backward(&node, index, g->field[index], dense_grad);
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
    const RgHeads *heads = &model->heads;
    const LpfOutput *named = (const LpfOutput *)output;
    LpfOutput *grad = memset(output_grad, 0, (size_t)heads->outputs * sizeof(float));
    const LpfDense *dense = rg_dense_part(heads, output);
    LpfDense *dense_grad = (LpfDense *)rg_dense_part(heads, output_grad);
    const float *style = dense ? model->weights + heads->style : NULL;
    RgGrade grade, grade_grad;

    lpf_grade(&grade, named, dense, heads->filters, heads->local);
    RgGrade styled = grade;
    for (int i = 0; style && i < RG_GRADE_VALUES; i++)
        rg_grade_values(&styled)[i] += style[i];
    const GradeError error =
        grade_error(&styled, (const RgGrade *)style, COLOUR_WEIGHT, sample, &grade_grad);
    matrix_backward(named, &grade, &grade_grad, grad);
    for (int c = 0; c < 3; c++)
        tone_backward(&grade, &grade_grad, c, grad, dense_grad);
    if (heads->local)
        field_backward(named, dense, heads->filters, &grade_grad, grad, dense_grad);

    const float weight = PICTURE_WEIGHT * (sample->label ? 1 : GOOD_WEIGHT);
    const float need = rg_sigmoid(named->need);
    score->loss += weight * logf(error.weighted / ERROR_FLOOR + 1) -
                   NEED_WEIGHT * logf((sample->label ? need : 1 - need) + 1e-7f);
    for (int i = 0; i < heads->outputs; i++) {
        const float restraint = is_cell(heads, i) ? CELL_RESTRAINT : RESTRAINT;
        score->loss += restraint * output[i] * output[i];
        output_grad[i] =
            output_grad[i] * weight / (error.weighted + ERROR_FLOOR) + 2 * restraint * output[i];
    }
    grad->need += NEED_WEIGHT * (need - (float)sample->label);

    score->samples++;
    score->right += (need > 0.5f) == sample->label;
    if (sample->label)
        score_picture(score, error.plain);
}
