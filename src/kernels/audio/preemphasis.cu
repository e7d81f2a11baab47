#include "device/kernel.cuh"

#include "kernels/audio/preemphasis.h"

HR_DEVICE void emphasize_tile(const hr_preemphasis_job &job, hr_dtype from, hr_dtype to,
                              int64_t begin) {
    int64_t end = HR_MIN(begin + HR_PREEMPHASIS_TILE, job.count);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_PREEMPHASIS_THREADS) {
        hr_emphasize(&job, from, to, index);
    }
}

HR_KERNEL(emphasize, HR_PREEMPHASIS_THREADS, hr_preemphasis_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_preemphasis_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_PREEMPHASIS_TILE;
    if (job.from == HR_FLOAT32 && job.to == HR_FLOAT32) {
        emphasize_tile(job, HR_FLOAT32, HR_FLOAT32, begin);
    } else {
        emphasize_tile(job, job.from, job.to, begin);
    }
}
