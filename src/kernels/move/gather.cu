#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/move/gather.h"

HR_KERNEL(gather, HR_GATHER_THREADS, hr_gather_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    __shared__ hr_gather job;
    hr_share_job(&job, &params.jobs[tile.job]);
    int64_t begin = (int64_t)tile.index * HR_GATHER_TILE;
    int64_t end = min(begin + HR_GATHER_TILE, hr_gather_elements(&job));
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_GATHER_THREADS) {
        hr_gather_element(&job, index);
    }
}
