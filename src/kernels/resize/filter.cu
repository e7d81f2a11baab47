#include "device/kernel.cuh"

#include "kernels/resize/filter.h"

HR_KERNEL(filter_weights, HR_FILTER_THREADS, hr_filter_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_filter_job job = params.jobs[tile.job];
    int32_t entry = (int32_t)(tile.index * HR_FILTER_THREADS + threadIdx.x);
    if (entry < job.filter.count) {
        hr_fill_weights(job.filter, job.weights, entry, entry + 1);
    }
}
