#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/color/picture.h"

HR_KERNEL(picture_convert, HR_PICTURE_THREADS, hr_picture_params) {
    __shared__ hr_picture_job job;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    int32_t top = (int32_t)tile.index * HR_PICTURE_TILE_ROWS;
    int32_t bottom = min(top + HR_PICTURE_TILE_ROWS, job.picture.height);
    for (int32_t y = top; y < bottom; y++) {
        for (int32_t x = (int32_t)threadIdx.x; x < job.picture.width; x += HR_PICTURE_THREADS) {
            hr_picture_convert_pixel(&job, y, x);
        }
    }
}
