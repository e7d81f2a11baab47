#include "device/kernel.cuh"

#include "kernels/move/upright.h"

/* A warp takes a row of the tile at a time, so its stores are adjacent. */
HR_KERNEL(upright, HR_UPRIGHT_THREADS, hr_upright_params) {
    const int32_t warps = HR_UPRIGHT_THREADS / HR_WARP_SIZE;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_upright_job job = params.jobs[tile.job];
    int32_t tiles_across = HR_DIVIDE_UP(job.width, HR_UPRIGHT_TILE);
    int32_t top = (int32_t)tile.index / tiles_across * HR_UPRIGHT_TILE;
    int32_t left = (int32_t)tile.index % tiles_across * HR_UPRIGHT_TILE;
    int32_t bottom = HR_MIN(top + HR_UPRIGHT_TILE, job.height);
    int32_t row_elements = HR_MIN(HR_UPRIGHT_TILE, job.width - left) * job.channels;
    int32_t warp = (int32_t)threadIdx.x / HR_WARP_SIZE;
    int32_t lane = (int32_t)threadIdx.x % HR_WARP_SIZE;
    for (int32_t element = lane; element < row_elements; element += HR_WARP_SIZE) {
        int32_t x = left + element / job.channels;
        int32_t channel = element % job.channels;
        for (int32_t y = top + warp; y < bottom; y += warps) {
            hr_upright_element(&job, job.from, job.to, y, x, channel);
        }
    }
}
