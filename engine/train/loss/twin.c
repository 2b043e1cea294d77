#include "loss.h"

/* The weight of a disagreement in one output: roughly how far that output moves the picture. */
static float weight_of(const RgHeads *heads, size_t index)
{
    const size_t offset = index * sizeof(float);

    if (heads->kind == RG_HEADS_CAIR)
        return offset == offsetof(CairGuess, weakness) ? 4
               : index < CAIR_GUESS_VALUES             ? 0.2f
                                                       : 0.02f;
    if (offset == offsetof(LpfOutput, need))
        return 0.45f;
    if (is_cell(heads, (int)index))
        return 0.005f;
    return offset == offsetof(LpfOutput, exposure) ? 8
           : offset < offsetof(LpfOutput, cubic)   ? 0.5f
                                                   : 0.2f;
}

void twin_loss(const RgHeads *heads, const float *outputs, float *output_grads, Score *score)
{
    const size_t count = (size_t)heads->outputs;

    for (size_t i = 0; i < count; i++) {
        const float difference = outputs[i] - outputs[count + i], weight = weight_of(heads, i);
        score->loss += weight * difference * difference;
        output_grads[i] += 2 * weight * difference;
        output_grads[count + i] -= 2 * weight * difference;
    }
}
