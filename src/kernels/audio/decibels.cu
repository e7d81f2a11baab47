#include "device/kernel.cuh"

#include "kernels/audio/decibels.h"

#define THREAD_VALUES (HR_DECIBELS_TILE / HR_DECIBELS_THREADS)

/* Values past the end are 0. The loads come first, so that they wait for memory together. */
HR_DEVICE void load_values(const float *in, int64_t count, int64_t first, float *values) {
#pragma unroll
    for (int i = 0; i < THREAD_VALUES; i++) {
        int64_t index = first + i * HR_DECIBELS_THREADS;
        values[i] = index < count ? in[index] : 0;
    }
}

HR_KERNEL(find_references, HR_DECIBELS_THREADS, hr_decibels_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_decibels_job *job = &params.jobs[tile.job];
    float values[THREAD_VALUES];
    load_values(job->in, job->count, (int64_t)tile.index * HR_DECIBELS_TILE + threadIdx.x, values);
    float largest = 0;
#pragma unroll
    for (int i = 0; i < THREAD_VALUES; i++) {
        largest = HR_MAX(values[i], largest);
    }
    for (int distance = HR_WARP_SIZE / 2; distance > 0; distance /= 2) {
        largest = fmaxf(largest, __shfl_xor_sync(HR_FULL_WARP, largest, distance));
    }
    if (threadIdx.x % HR_WARP_SIZE == 0) {
        /* Floats that are not negative have the order of their bits. */
        atomicMax((int *)&job->reference, __float_as_int(largest));
    }
}

HR_KERNEL(to_decibels, HR_DECIBELS_THREADS, hr_decibels_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_decibels_job job = params.jobs[tile.job];
    int64_t first = (int64_t)tile.index * HR_DECIBELS_TILE + threadIdx.x;
    float values[THREAD_VALUES];
    load_values(job.in, job.count, first, values);
    float scale = hr_decibel_scale(job.reference);
#pragma unroll
    for (int i = 0; i < THREAD_VALUES; i++) {
        int64_t index = first + i * HR_DECIBELS_THREADS;
        if (index < job.count) {
            job.out[index] = hr_decibels(&job, scale, values[i]);
        }
    }
}
