#include "device/kernel.cuh"

#include "kernels/elementwise.h"

HR_DEVICE void compute_tile(const hr_elementwise_params &params, hr_domain domain) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_elementwise_job *job = &params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_ELEMENTWISE_TILE;
    int64_t end = HR_MIN(begin + HR_ELEMENTWISE_TILE, job->count);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_ELEMENTWISE_THREADS) {
        hr_elementwise_at(&params.expression, domain, job, index);
    }
}

HR_KERNEL(elementwise_integer, HR_ELEMENTWISE_THREADS, hr_elementwise_params) {
    compute_tile(params, HR_DOMAIN_INTEGER);
}

HR_KERNEL(elementwise_float, HR_ELEMENTWISE_THREADS, hr_elementwise_params) {
    compute_tile(params, HR_DOMAIN_FLOAT);
}

HR_KERNEL(elementwise_double, HR_ELEMENTWISE_THREADS, hr_elementwise_params) {
    compute_tile(params, HR_DOMAIN_DOUBLE);
}
