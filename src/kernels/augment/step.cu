/* A step takes up to three kernels: count, tabulate and apply. All threads of a block have the
 * same step. Where they work on histograms and curves, each stands for one level. */
#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "device/scan.cuh"
#include "kernels/augment/neighbours.h"

HR_KERNEL(step_count, HR_STEP_THREADS, hr_step_params) {
    __shared__ uint32_t counts[HR_RGB][HR_LEVELS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_step_job *job = &params.jobs[tile.job];
    const uint8_t *in = job->in;
    hr_step_kind kind = job->step.kind;
    for (int channel = 0; channel < HR_RGB; channel++) {
        counts[channel][threadIdx.x] = 0;
    }
    __syncthreads();

    uint32_t begin = tile.index * HR_STEP_COUNT_TILE;
    uint32_t end = min(begin + HR_STEP_COUNT_TILE, (uint32_t)(job->height * job->width));
    for (uint32_t pixel = begin + threadIdx.x; pixel < end; pixel += HR_STEP_THREADS) {
        hr_rgb counted = hr_counted(kind, hr_rgb_load(in, (int32_t)pixel));
        for (int channel = 0; channel < HR_RGB; channel++) {
            atomicAdd(&counts[channel][hr_rgb_level(counted, channel)], 1);
        }
    }
    __syncthreads();
    for (int channel = 0; channel < HR_RGB; channel++) {
        atomicAdd(&job->histograms[channel * HR_LEVELS + threadIdx.x],
                  counts[channel][threadIdx.x]);
    }
}

/* A block for each channel of each job. */
HR_KERNEL(step_tabulate, HR_STEP_THREADS, hr_step_params) {
    __shared__ uint32_t histogram[HR_LEVELS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_step_job *job = &params.jobs[tile.job];
    uint32_t entry = tile.index * HR_LEVELS + threadIdx.x;
    hr_tones tones = {0, 0, 0, 0};
    uint32_t darker = 0;
    if (hr_step_counts(job->step.kind)) {
        uint32_t count = job->histograms[entry];
        histogram[threadIdx.x] = count;
        darker = hr_block_scan<HR_STEP_THREADS>(count).before;
        tones = hr_tones_of(histogram);
    }
    job->curves[entry] = (uint8_t)hr_curve_level(&job->step, tones, (int32_t)threadIdx.x, darker);
}

HR_KERNEL(step_apply, HR_STEP_THREADS, hr_step_params) {
    __shared__ hr_step_job job;
    __shared__ uint8_t curves[HR_RGB * HR_LEVELS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    if (hr_step_is_curve(job.step.kind)) {
        for (uint32_t entry = threadIdx.x; entry < HR_RGB * HR_LEVELS; entry += HR_STEP_THREADS) {
            curves[entry] = job.curves[entry];
        }
        __syncthreads();
    }

    uint32_t width = job.out_width;
    uint32_t begin = tile.index * HR_STEP_TILE;
    uint32_t end = min(begin + HR_STEP_TILE, job.out_height * width);
    for (uint32_t pixel = begin + threadIdx.x; pixel < end; pixel += HR_STEP_THREADS) {
        hr_rgb value =
            hr_step_pixel(&job, curves, (int32_t)(pixel / width), (int32_t)(pixel % width));
        hr_rgb_store(job.out, (int32_t)pixel, value);
    }
}
