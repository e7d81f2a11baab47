#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/augment/patch.h"
#include "kernels/packs.cuh"

/* A thread for each group. */
HR_KERNEL(patch_paint, HR_PATCH_THREADS, hr_patch_params) {
    __shared__ hr_patch_job job;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    uint32_t group = tile.index * HR_PATCH_THREADS + threadIdx.x;
    if (group < hr_patch_groups(&job)) {
        hr_patch_group(&job, group);
    }
}

HR_KERNEL(patch_mix, HR_PATCH_THREADS, hr_mixture_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_mixture_job job = params.jobs[tile.job];
    uint32_t begin = tile.index * HR_PATCH_TILE;
    uint32_t count = min(job.count - begin, (uint32_t)HR_PATCH_TILE);
    if (job.dtype != HR_FLOAT32) {
        for (uint32_t i = threadIdx.x; i < count; i += HR_PATCH_THREADS) {
            hr_mix_element(&job, job.dtype, begin + i);
        }
        return;
    }
    const float *own = (const float *)job.own + begin;
    const float *other = (const float *)job.other + begin;
    float *out = (float *)job.out + begin;
    hr_load_ahead<HR_PATCH_THREADS, 2 * HR_PACKS_IN_FLIGHT>(
        count, [&](uint32_t i) { return own[i] * job.own_weight + other[i] * job.other_weight; },
        [&](uint32_t i, float mixed) { out[i] = mixed; });
}

HR_KERNEL(patch_targets, HR_PATCH_THREADS, hr_targets_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_targets_job job = params.jobs[tile.job];
    uint32_t begin = tile.index * HR_PATCH_TILE;
    uint32_t end = min(begin + HR_PATCH_TILE, job.count);
    for (uint32_t i = begin + threadIdx.x; i < end; i += HR_PATCH_THREADS) {
        job.out[i] = hr_target(&job, i);
    }
}
