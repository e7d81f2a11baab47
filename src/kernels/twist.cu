#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/store.cuh"
#include "kernels/twist.h"

typedef hr_quad<HR_TWIST_CHANNELS> rgb_quad;

HR_KERNEL(twist, HR_TWIST_THREADS, hr_twist_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_twist_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_TWIST_TILE;
    int64_t end = min(begin + HR_TWIST_TILE, job.pixels);
    for (int64_t pixel = begin + threadIdx.x; pixel < end; pixel += HR_TWIST_THREADS) {
        hr_twist_pixel(&job, job.from, job.to, pixel);
    }
}

HR_DEVICE rgb_quad twist_quad(const hr_fixed_twist &twist, rgb_quad in) {
    rgb_quad out;
#pragma unroll
    for (int channel = 0; channel < HR_TWIST_CHANNELS; channel++) {
        uint32_t levels[HR_QUAD];
#pragma unroll
        for (int i = 0; i < HR_QUAD; i++) {
            levels[i] = hr_fixed_twist_channel(&twist, channel, hr_byte(in.planes[0], i),
                                               hr_byte(in.planes[1], i), hr_byte(in.planes[2], i));
        }
        out.planes[channel] = hr_pack_bytes(levels, 0);
    }
    return out;
}

HR_KERNEL(fixed_twist, HR_STORE_THREADS, hr_fixed_twist_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    __shared__ hr_fixed_twist_job job;
    hr_share_job(&job, &params.jobs[tile.job]);
    hr_store_tile<HR_TWIST_CHANNELS>(job.images, tile.index,
                                     [&](rgb_quad quad) { return twist_quad(job.twist, quad); });
}
