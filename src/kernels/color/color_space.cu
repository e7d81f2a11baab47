#include "device/kernel.cuh"

#include "kernels/color/color_space.h"

HR_KERNEL(color_space, HR_COLOR_SPACE_THREADS, hr_color_space_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_color_space_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_COLOR_SPACE_TILE;
    int64_t end = min(begin + HR_COLOR_SPACE_TILE, job.pixels);
    hr_color_space_reference(job, {begin + threadIdx.x, end, HR_COLOR_SPACE_THREADS});
}
