#include "device/kernel.cuh"

#include "kernels/filters/convolve.h"

/* hr_convolve_element() for a window that meets no border. */
HR_DEVICE void convolve_inside(const hr_convolve_job &job, hr_dtype from, int64_t index) {
    float sum = job.weights[0] * hr_load_float(job.in, from, index);
    for (int32_t distance = 1; distance <= job.radius; distance++) {
        sum += job.weights[distance] * hr_load_float(job.in, from, index - distance * job.inner);
        sum += job.weights[distance] * hr_load_float(job.in, from, index + distance * job.inner);
    }
    hr_convolve_store(&job, index, sum);
}

/* Division in 64 bits would cost more than a small window does. */
HR_DEVICE int64_t position_of(const hr_convolve_job &job, int64_t index) {
    if (hr_convolve_elements(&job) <= UINT32_MAX) {
        return (uint32_t)index / (uint32_t)job.inner % (uint32_t)job.length;
    }
    return index / job.inner % job.length;
}

HR_KERNEL(convolve, HR_CONVOLVE_THREADS, hr_convolve_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_convolve_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_CONVOLVE_TILE;
    int64_t end = min(begin + HR_CONVOLVE_TILE, hr_convolve_elements(&job));
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_CONVOLVE_THREADS) {
        int64_t position = position_of(job, index);
        bool inside = position >= job.radius && position + job.radius < job.length;
        /* A constant type takes the switch out of the loop over the window. */
        if (inside && job.from == HR_FLOAT32) {
            convolve_inside(job, HR_FLOAT32, index);
        } else if (inside && job.from == HR_UINT8) {
            convolve_inside(job, HR_UINT8, index);
        } else {
            hr_convolve_element(&job, job.from, index);
        }
    }
}
