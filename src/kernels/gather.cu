#include "device/kernel.cuh"

#include "kernels/gather.h"

HR_KERNEL(gather, HR_GATHER_THREADS, hr_gather_params) {
    /* Its axes are indexed at run time, which registers do not allow. */
    __shared__ hr_gather job;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    if (threadIdx.x == 0) {
        job = params.jobs[tile.job];
    }
    __syncthreads();
    int64_t begin = (int64_t)tile.index * HR_GATHER_TILE;
    int64_t end = min(begin + HR_GATHER_TILE, hr_gather_elements(&job));
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_GATHER_THREADS) {
        hr_gather_element(&job, index);
    }
}
