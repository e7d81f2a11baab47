#include "device/kernel.cuh"

#include "kernels/move/matrix.h"

#define ROWS HR_MATRIX_TILE_ROWS
#define COLUMNS HR_MATRIX_TILE_COLUMNS
#define THREAD_WORDS (ROWS * COLUMNS / HR_MATRIX_THREADS)

/* The padding puts the words of a column in different banks. */
typedef uint32_t staged_tile[ROWS][COLUMNS + 1];

/* Each takes the part of the matrix that starts at the tile's corner. */

HR_DEVICE void load_tile(staged_tile &staged, const hr_matrix_job &part) {
    const uint32_t step = HR_MATRIX_THREADS / COLUMNS;
    uint32_t top = threadIdx.x / COLUMNS;
    uint32_t column = threadIdx.x % COLUMNS;
    if (column >= part.columns) {
        return;
    }
    uint32_t words[THREAD_WORDS];
#pragma unroll
    for (uint32_t i = 0; i < THREAD_WORDS; i++) {
        uint32_t row = top + i * step;
        words[i] = row < part.rows ? __ldg(part.in + (row * part.in_stride + column)) : 0;
    }
#pragma unroll
    for (uint32_t i = 0; i < THREAD_WORDS; i++) {
        staged[top + i * step][column] = words[i];
    }
}

HR_DEVICE void store_tile(const staged_tile &staged, const hr_matrix_job &part,
                          uint32_t out_stride) {
    const uint32_t step = HR_MATRIX_THREADS / ROWS;
    uint32_t row = threadIdx.x % ROWS;
    if (row >= part.rows) {
        return;
    }
#pragma unroll
    for (uint32_t i = 0; i < THREAD_WORDS; i++) {
        uint32_t column = threadIdx.x / ROWS + i * step;
        if (column < part.columns) {
            part.out[column * out_stride + row] = staged[row][column];
        }
    }
}

HR_KERNEL(transpose_matrix, HR_MATRIX_THREADS, hr_matrix_params) {
    __shared__ staged_tile staged;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_matrix_job job = params.jobs[tile.job];
    uint32_t tiles_down = HR_DIVIDE_UP(job.rows, ROWS);
    uint32_t top = tile.index % tiles_down * ROWS;
    uint32_t left = tile.index / tiles_down * COLUMNS;
    hr_matrix_job part = {job.in + (top * job.in_stride + left), job.out + (left * job.rows + top),
                          job.rows - top, job.columns - left, job.in_stride};
    load_tile(staged, part);
    __syncthreads();
    store_tile(staged, part, job.rows);
}
