#include "device/kernel.cuh"

#include "kernels/move/paint.h"

#define WARPS (HR_PAINT_THREADS / HR_WARP_SIZE)

HR_KERNEL(paint_rectangle, HR_PAINT_THREADS, hr_paint_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_paint_job *job = &params.jobs[tile.job];
    int top = (int)(tile.index * HR_PAINT_TILE_ROWS + threadIdx.x / HR_WARP_SIZE);
    int rows_left = job->rows - top;
    uint32_t row_size = job->row_size;
    uint32_t pixel_size = job->pixel_size;
    int64_t row_stride = job->row_stride;
    uint8_t *out = job->out + top * row_stride;
    for (uint32_t byte = threadIdx.x % HR_WARP_SIZE; byte < row_size; byte += HR_WARP_SIZE) {
        uint8_t value = __ldg(&job->color[byte % pixel_size]);
#pragma unroll
        for (int row = 0; row < HR_PAINT_TILE_ROWS; row += WARPS) {
            if (row < rows_left) {
                out[row * row_stride + byte] = value;
            }
        }
    }
}
