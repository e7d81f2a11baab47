#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/store.cuh"
#include "kernels/twist.h"

typedef hr_quad<HR_TWIST_CHANNELS> rgb_quad;

/* A thread takes values, not pixels, so that a warp's stores are contiguous. It loads for AT_ONCE
 * of them before it stores any, so that those loads are in flight together. */
template <int AT_ONCE>
HR_DEVICE void twist_values(const hr_twist_job &job, hr_dtype from, hr_dtype to, const float *row,
                            int64_t first) {
    float results[AT_ONCE];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
        int64_t index = first + i * HR_TWIST_THREADS;
        int64_t pixel = index - threadIdx.x % HR_TWIST_CHANNELS;
        results[i] = job.twist.is_uniform
                         ? hr_twist_uniformly(&job, from, index)
                         : hr_twist_mix(row, job.twist.offset, hr_load_float(job.in, from, pixel),
                                        hr_load_float(job.in, from, pixel + 1),
                                        hr_load_float(job.in, from, pixel + 2));
    }
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
        hr_store_float(job.out, to, first + i * HR_TWIST_THREADS, results[i]);
    }
}

HR_KERNEL(twist, HR_TWIST_THREADS, hr_twist_params) {
    const int per_thread = HR_TWIST_TILE / HR_TWIST_THREADS;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_twist_job job = params.jobs[tile.job];
    const float *own_row = params.jobs[tile.job].twist.matrix[threadIdx.x % HR_TWIST_CHANNELS];
    float row[HR_TWIST_CHANNELS] = {own_row[0], own_row[1], own_row[2]};
    int64_t begin = (int64_t)tile.index * HR_TWIST_TILE;
    int64_t end = min(begin + HR_TWIST_TILE, job.values);
    int64_t first = begin + threadIdx.x;
    bool is_full = end - begin == HR_TWIST_TILE;
    if (is_full && job.from == HR_FLOAT32 && job.to == HR_FLOAT32) {
        twist_values<per_thread>(job, HR_FLOAT32, HR_FLOAT32, row, first);
    } else if (is_full && job.from == HR_UINT8 && job.to == HR_FLOAT32) {
        twist_values<per_thread>(job, HR_UINT8, HR_FLOAT32, row, first);
    } else if (is_full && job.from == HR_FLOAT32 && job.to == HR_UINT8) {
        twist_values<per_thread>(job, HR_FLOAT32, HR_UINT8, row, first);
    } else {
        for (int64_t index = first; index < end; index += HR_TWIST_THREADS) {
            twist_values<1>(job, job.from, job.to, row, index);
        }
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
