/* Muon's step for a layer's weights: the momentum with all its singular values made alike, so that
 * faint directions are learned as fast as strong ones. After Keller Jordan and others, 2024. */
#pragma once

/* Replaces a matrix by about the nearest one whose singular values are all 1. */
void orthogonalise(float *matrix, int rows, int columns);
