#include "device/kernel.cuh"

#include "kernels/audio/projection.h"

/* Index is as narrow as the job allows, since wide divisions would outweigh the products. */
template <typename Index> HR_DEVICE void project_tile(const hr_projection_job &job, Index begin) {
    Index end = HR_MIN(begin + HR_PROJECTION_TILE, (Index)(job.to.count * job.to.length));
    Index stride = (Index)job.to.stride;
    Index rows = (Index)job.to.length;
    for (Index index = begin + threadIdx.x; index < end; index += HR_PROJECTION_THREADS) {
        Index outer = index / stride / rows;
        const float *line = job.in + outer * job.from.length * stride + index % stride;
        job.out[index] = hr_project_one(&job, line, index / stride % rows);
    }
}

HR_KERNEL(project_lines, HR_PROJECTION_THREADS, hr_projection_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_projection_job job = params.jobs[tile.job];
    if (job.to.count * job.to.length <= INT32_MAX) {
        project_tile<uint32_t>(job, tile.index * HR_PROJECTION_TILE);
    } else {
        project_tile<int64_t>(job, (int64_t)tile.index * HR_PROJECTION_TILE);
    }
}
