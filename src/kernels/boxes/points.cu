#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/boxes/points.h"

/* A thread makes one coordinate at a time, so that a warp's stores are adjacent. */
HR_KERNEL(map_points, HR_POINTS_THREADS, hr_points_params) {
    __shared__ hr_points_job job;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    int64_t first = (int64_t)tile.index * HR_POINTS_TILE;
    uint32_t rows = job.map.rows;
    uint32_t count = (uint32_t)HR_MIN(job.count - first, HR_POINTS_TILE) * rows;
    for (uint32_t index = threadIdx.x; index < count; index += HR_POINTS_THREADS) {
        float value = hr_map_coordinate(&job, job.map.columns, job.from, first + index / rows,
                                        (int)(index % rows));
        hr_store_float(job.out, job.to, first * rows + index, value);
    }
}
