/* In the steps that work on histograms, each thread stands for one level. */
#include "device/kernel.cuh"

#include "device/scan.cuh"
#include "kernels/color/equalize.h"

/* Calls visit(channel, index, level) for this thread's values. */
template <typename Visit>
HR_DEVICE void visit_values(const hr_equalize_job &job, uint32_t tile, Visit visit) {
    uint32_t begin = tile * HR_EQUALIZE_TILE;
    uint32_t end = min(begin + HR_EQUALIZE_TILE, job.pixels);
    for (uint32_t pixel = begin + threadIdx.x; pixel < end; pixel += HR_EQUALIZE_THREADS) {
        int64_t index = pixel * job.stride;
        uint8_t levels[HR_EQUALIZE_MAX_CHANNELS];
#pragma unroll
        for (int channel = 0; channel < HR_EQUALIZE_MAX_CHANNELS; channel++) {
            levels[channel] = channel < job.channels ? job.in[index + channel] : 0;
        }
#pragma unroll
        for (int channel = 0; channel < HR_EQUALIZE_MAX_CHANNELS; channel++) {
            if (channel < job.channels) {
                visit(channel, index + channel, levels[channel]);
            }
        }
    }
}

HR_KERNEL(equalize_count, HR_EQUALIZE_THREADS, hr_equalize_params) {
    __shared__ uint32_t counts[HR_EQUALIZE_MAX_CHANNELS][HR_EQUALIZE_LEVELS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_equalize_job job = params.jobs[tile.job];
    for (int channel = 0; channel < job.channels; channel++) {
        counts[channel][threadIdx.x] = 0;
    }
    __syncthreads();
    visit_values(job, tile.index, [&](int channel, int64_t, uint8_t level) {
        atomicAdd(&counts[channel][level], 1);
    });
    __syncthreads();
    for (int channel = 0; channel < job.channels; channel++) {
        uint32_t *histogram = job.histograms + channel * HR_EQUALIZE_LEVELS;
        atomicAdd(&histogram[threadIdx.x], counts[channel][threadIdx.x]);
    }
}

HR_KERNEL(equalize_map, HR_EQUALIZE_THREADS, hr_equalize_params) {
    __shared__ uint8_t tables[HR_EQUALIZE_MAX_CHANNELS][HR_EQUALIZE_LEVELS];
    __shared__ uint32_t darkest[HR_EQUALIZE_MAX_CHANNELS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_equalize_job job = params.jobs[tile.job];
    for (int channel = 0; channel < job.channels; channel++) {
        uint32_t count = job.histograms[channel * HR_EQUALIZE_LEVELS + threadIdx.x];
        uint32_t darker = hr_block_scan<HR_EQUALIZE_THREADS>(count).before;
        if (darker == 0 && count > 0) {
            darkest[channel] = count;
        }
        __syncthreads();
        tables[channel][threadIdx.x] =
            hr_equalized_level(threadIdx.x, darker + count, darkest[channel], job.pixels);
    }
    __syncthreads();
    visit_values(job, tile.index, [&](int channel, int64_t index, uint8_t level) {
        job.out[index] = tables[channel][level];
    });
}
