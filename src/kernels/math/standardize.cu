#include "device/kernel.cuh"

#include "kernels/math/standardize.h"
#include "kernels/packs.cuh"

template <typename In>
HR_DEVICE void standardize_tile(const hr_standardize_job &job, uint32_t tile) {
    uint32_t begin = tile * HR_STANDARDIZE_TILE;
    uint32_t count = HR_MIN(job.count - begin, HR_STANDARDIZE_TILE);
    const float *means = job.normalizer;
    const float *factors = means + job.slice_count;
    /* Adding +0 would change the sign of a result of -0. */
    float shift = job.shift == 0 ? -0.0F : job.shift;
    hr_map_packs<HR_STANDARDIZE_THREADS>(
        (const In *)job.in + begin, job.out + begin, count,
        [&](uint32_t index, auto values, auto &results) {
            uint32_t place_in_run = (begin + index) % job.run_length;
            uint32_t slice = (begin + index) / job.run_length % job.slice_count;
#pragma unroll
            for (int i = 0; i < values.length; i++) {
                float distance = (float)values.at[i] - __ldg(means + slice);
                results.at[i] = distance * __ldg(factors + slice) + shift;
                if (++place_in_run == job.run_length) {
                    place_in_run = 0;
                    slice = slice + 1 == job.slice_count ? 0 : slice + 1;
                }
            }
        });
}

HR_KERNEL(standardize, HR_STANDARDIZE_THREADS, hr_standardize_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_standardize_job job = params.jobs[tile.job];
    if (job.from == HR_UINT8) {
        standardize_tile<uint8_t>(job, tile.index);
    } else {
        standardize_tile<float>(job, tile.index);
    }
}
