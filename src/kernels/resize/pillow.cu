#include "device/kernel.cuh"

#include "kernels/resize/pillow.h"

HR_KERNEL(pillow_weights, HR_PILLOW_FILTER_THREADS, hr_pillow_filter_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_pillow_filter_job job = params.jobs[tile.job];
    int32_t step = (int32_t)(tile.index * HR_PILLOW_FILTER_THREADS + threadIdx.x);
    if (step < hr_pillow_filling_steps(&job.filter)) {
        hr_pillow_fill(&job.filter, job.weights, step);
    }
}

/* Loops over channels are unrolled, which keeps the sums and the store in registers. */
HR_DEVICE void blend_pixel(const hr_pillow_pass &pass, int64_t frame, uint32_t pixel) {
    int32_t y = (int32_t)(pixel / pass.store.window.width);
    int32_t x = (int32_t)(pixel % pass.store.window.width);
    hr_pillow_source source = hr_pillow_source_at(&pass, frame, y, x);
    int32_t sums[HR_STORE_MAX_CHANNELS] = {};
#pragma unroll 2
    for (int32_t tap = 0; tap < pass.taps; tap++) {
        int32_t weight = __ldg(source.weights + tap);
#pragma unroll
        for (int channel = 0; channel < HR_STORE_MAX_CHANNELS; channel++) {
            if (channel < pass.store.channels) {
                sums[channel] += weight * __ldg(source.pixel + channel);
            }
        }
        source.pixel += source.tap_stride;
    }
    uint8_t *out = (uint8_t *)pass.out + frame * pass.out_frame_size;
#pragma unroll
    for (int channel = 0; channel < HR_STORE_MAX_CHANNELS; channel++) {
        uint8_t level = hr_pillow_level(sums[channel] + HR_PILLOW_HALF);
        if (channel < pass.store.output_channels && pass.only_copies) {
            out[(int64_t)pixel * pass.store.channels + channel] = level;
        } else if (channel < pass.store.output_channels) {
            hr_store_value(&pass.store, out, y, x, channel, level);
        }
    }
}

HR_KERNEL(pillow_pass, HR_PILLOW_THREADS, hr_pillow_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_pillow_pass pass = params.jobs[tile.job];
    uint32_t frame = tile.index / hr_pillow_frame_tiles(&pass);
    uint32_t begin = tile.index % hr_pillow_frame_tiles(&pass) * HR_PILLOW_TILE;
    uint32_t pixels = pass.store.window.height * pass.store.window.width;
    uint32_t end = HR_MIN(begin + HR_PILLOW_TILE, pixels);
    for (uint32_t pixel = begin + threadIdx.x; pixel < end; pixel += HR_PILLOW_THREADS) {
        blend_pixel(pass, frame, pixel);
    }
}
