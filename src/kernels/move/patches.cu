#include "device/kernel.cuh"

#include "kernels/move/patches.h"

/* A thread writes the same elements of each patch in its tile, so it divides once for them all, and
 * a warp's stores are consecutive. */
HR_KERNEL(cut_patches, HR_PATCHING_THREADS, hr_patching_params) {
    __shared__ hr_patch_place starts[HR_PATCHES_PER_TILE];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_patching_job job = params.jobs[tile.job];
    int64_t first = (int64_t)tile.index * HR_PATCHES_PER_TILE;
    int count = (int)HR_MIN(hr_patch_count(&job) - first, (int64_t)HR_PATCHES_PER_TILE);
    if ((int)threadIdx.x < count) {
        starts[threadIdx.x] = hr_patch_start(&job, first + threadIdx.x);
    }
    __syncthreads();

    int32_t elements = hr_patch_elements(job.form);
    for (int32_t element = (int32_t)threadIdx.x; element < elements;
         element += HR_PATCHING_THREADS) {
        hr_patch_place place = hr_patch_element(&job, element);
        for (int patch = 0; patch < count; patch++) {
            hr_patch_store(&job, starts[patch], place, (first + patch) * elements + element);
        }
    }
}
