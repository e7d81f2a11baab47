/* Transposes a matrix of 32-bit words into a dense one, on the GPU. */
#ifndef HR_KERNELS_MOVE_MATRIX_H
#define HR_KERNELS_MOVE_MATRIX_H

#include "kernels/move/move.h"

#define HR_MATRIX_THREADS 256

/* A block's part of the input. The rows are the output's columns. */
#define HR_MATRIX_TILE_ROWS 32
#define HR_MATRIX_TILE_COLUMNS 128

typedef struct hr_matrix_job {
    const uint32_t *in;
    uint32_t *out;
    uint32_t rows, columns; /* of the input */
    uint32_t in_stride;     /* in words */
} hr_matrix_job;

typedef struct hr_matrix_params {
    const hr_matrix_job *jobs;
    hr_tiles tiles;
} hr_matrix_params;

/* For a simplified copy to a dense output. Gives the job's thread blocks, or 0 if this kernel does
 * not suit. */
int64_t hr_matrix_plan_move(hr_matrix_job *job, const hr_move *move);

#endif
