#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/store/store.cuh"

template <int CHANNELS> HR_DEVICE void store_tile(const hr_store_job &job, uint32_t tile) {
    hr_store_tile<CHANNELS>(job, tile, [](hr_quad<CHANNELS> quad) { return quad; });
}

HR_KERNEL(store_images, HR_STORE_THREADS, hr_store_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    __shared__ hr_store_job job;
    hr_share_job(&job, &params.jobs[tile.job]);
    switch (job.store.channels) {
    case 1:
        store_tile<1>(job, tile.index);
        break;
    case 2:
        store_tile<2>(job, tile.index);
        break;
    case 3:
        store_tile<3>(job, tile.index);
        break;
    default:
        store_tile<4>(job, tile.index);
    }
}
