#include "device/kernel.cuh"

#include "kernels/cast.h"

HR_KERNEL(cast, HR_CAST_THREADS, hr_cast_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_cast_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_CAST_TILE;
    int64_t end = HR_MIN(begin + HR_CAST_TILE, job.count);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_CAST_THREADS) {
        hr_cast_element(&job, params.from, params.to, index);
    }
}
