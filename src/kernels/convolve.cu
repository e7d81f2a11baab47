#include "device/kernel.cuh"

#include "kernels/convolve.h"

HR_KERNEL(convolve, HR_CONVOLVE_THREADS, hr_convolve_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_convolve_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_CONVOLVE_TILE;
    int64_t end = min(begin + HR_CONVOLVE_TILE, hr_convolve_elements(&job));
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_CONVOLVE_THREADS) {
        /* A constant type takes the switch out of the loop over the window. */
        if (job.from == HR_FLOAT32) {
            hr_convolve_element(&job, HR_FLOAT32, index);
        } else {
            hr_convolve_element(&job, job.from, index);
        }
    }
}
