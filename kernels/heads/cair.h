/* From cair-video's output to a grade: classify, then mix.
 *
 * The model holds a learned inverse of each look that it knows. The network says which look it
 * sees and how strongly it was applied, and guesses an inverse itself for a look it does not know.
 */
#pragma once

#include "../pixel/grade.h"

enum { CAIR_NONE, CAIR_UNKNOWN, CAIR_FIRST_LOOK /* the known looks follow */ };
constexpr int CAIR_MAX_CLASSES = 256;
constexpr int CAIR_CURVE_TERMS = 6;
constexpr int CAIR_MASKS = 2;

#define CAIR_GUESS_SCALE 0.2f

/* The global stages of a grade, and the cubics that masks spread over the picture as its field. */
typedef struct {
    float global[RG_GLOBAL_VALUES];
    float cubic[CAIR_MASKS][3 * 4];
} CairInverse;

constexpr int CAIR_INVERSE_VALUES = sizeof(CairInverse) / sizeof(float);

typedef struct {
    CairInverse full;    /* undoes the look at full strength */
    CairInverse towards; /* what to add to that for half strength */
    float mask[CAIR_MASKS][RG_NODES];
} CairLook;

/* What the network regresses. */
typedef struct {
    float weakness;                   /* 0 at full strength, 1 at half */
    float curve[3][CAIR_CURVE_TERMS]; /* from here on, the inverse of an unknown look */
    float matrix[3 * 4];
    float vignette;
} CairGuess;

constexpr int CAIR_GUESS_VALUES = sizeof(CairGuess) / sizeof(float);

/* The network's output is a CairGuess and then one logit per class. */
RG_INLINE const float *cair_logits(const float *output)
{
    return output + CAIR_GUESS_VALUES;
}

/* A cosine series keeps the guessed curves smooth. */
RG_INLINE float cair_curve_basis(int term, int knot)
{
    return CAIR_GUESS_SCALE * cosf(RG_PI * (float)(term * knot) / RG_SEGMENTS) / (float)(term + 1);
}

RG_INLINE float cair_vignette_basis(int node)
{
    const float x = rg_knot_position(node % RG_KNOTS), y = rg_knot_position(node / RG_KNOTS);
    return CAIR_GUESS_SCALE * (x * x + y * y);
}

RG_INLINE float cair_guessed_value(const CairGuess *guess, int index)
{
    const int matrix = index - 3 * RG_KNOTS, field = index - RG_GLOBAL_VALUES;
    float sum = 0;

    if (field >= 0)
        return field % 4 == 1 ? guess->vignette * cair_vignette_basis(field / 12) : 0;
    if (matrix >= 0)
        return matrix < 3 * 4 ? CAIR_GUESS_SCALE * guess->matrix[matrix] : 0;
    UNROLLED_FOR (term, CAIR_CURVE_TERMS)
        sum += guess->curve[index / RG_KNOTS][term] * cair_curve_basis(term, index % RG_KNOTS);
    return sum;
}

RG_INLINE float cair_look_value(const CairLook *look, float weakness, int index)
{
    const int field = index - RG_GLOBAL_VALUES;

    if (field < 0)
        return look->full.global[index] + weakness * look->towards.global[index];
    float sum = 0;
    UNROLLED_FOR (m, CAIR_MASKS)
        sum += look->mask[m][field / 12] *
               (look->full.cubic[m][field % 12] + weakness * look->towards.cubic[m][field % 12]);
    return sum;
}

/* Adds `share` of one class's inverse to a grade. */
RG_INLINE void cair_add(RgGrade *grade, const CairLook *looks, const CairGuess *guess, int which,
                        float share)
{
    const float weakness = rg_clamp(guess->weakness, 0, 1);
    float *values = rg_grade_values(grade);

    if (which == CAIR_UNKNOWN) {
        TEAM_FOR (i, RG_GRADE_VALUES)
            values[i] += share * cair_guessed_value(guess, i);
    } else if (which != CAIR_NONE) {
        TEAM_FOR (i, RG_GRADE_VALUES)
            values[i] += share * cair_look_value(&looks[which - CAIR_FIRST_LOOK], weakness, i);
    }
}
