#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/store.cuh"
#include "kernels/twist.h"

typedef hr_quad<HR_TWIST_CHANNELS> rgb_quad;

HR_DEVICE void twist_tile(const hr_twist_job &job, hr_dtype from, hr_dtype to, uint32_t tile) {
    int64_t begin = (int64_t)tile * HR_TWIST_TILE;
    int64_t end = min(begin + HR_TWIST_TILE, job.count);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_TWIST_THREADS) {
        if (job.twist.is_uniform) {
            hr_twist_value(&job, from, to, index);
        } else {
            hr_twist_pixel(&job, from, to, index);
        }
    }
}

/* A full tile of floats. All loads come before any store, so that they are in flight together. */
HR_DEVICE void scale_floats(const hr_twist_job &job, uint32_t tile) {
    const int per_thread = HR_TWIST_TILE / HR_TWIST_THREADS;
    int64_t first = (int64_t)tile * HR_TWIST_TILE + threadIdx.x;
    float values[per_thread];
#pragma unroll
    for (int i = 0; i < per_thread; i++) {
        values[i] = ((const float *)job.in)[first + i * HR_TWIST_THREADS];
    }
#pragma unroll
    for (int i = 0; i < per_thread; i++) {
        float value = job.twist.matrix[0][0] * values[i] + job.twist.offset;
        ((float *)job.out)[first + i * HR_TWIST_THREADS] = value;
    }
}

HR_KERNEL(twist, HR_TWIST_THREADS, hr_twist_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_twist_job job = params.jobs[tile.job];
    bool all_floats = job.from == HR_FLOAT32 && job.to == HR_FLOAT32;
    if (all_floats && job.twist.is_uniform && tile.index < job.count / HR_TWIST_TILE) {
        scale_floats(job, tile.index);
    } else if (all_floats) {
        twist_tile(job, HR_FLOAT32, HR_FLOAT32, tile.index);
    } else if (job.from == HR_UINT8 && job.to == HR_FLOAT32) {
        twist_tile(job, HR_UINT8, HR_FLOAT32, tile.index);
    } else {
        twist_tile(job, job.from, job.to, tile.index);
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
