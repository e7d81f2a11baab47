#include "device/kernel.cuh"

#include "kernels/color/demosaic.h"
#include "kernels/move/cells.cuh"

HR_DEVICE void demosaic_tile(const hr_demosaic_job &job, uint32_t tile) {
    hr_visit_cells(tile, job.height, job.width, [&](int32_t y, int32_t x) {
        hr_demosaic_pixel(&job, hr_mosaic_row(&job, y), y, x, false);
    });
}

HR_KERNEL(demosaic, HR_CELL_THREADS, hr_demosaic_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    demosaic_tile(params.jobs[tile.job], tile.index);
}

/* The GPU's default has a kernel of its own, which needs far fewer registers. */
HR_KERNEL(demosaic_chroma, HR_CELL_THREADS, hr_demosaic_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_demosaic_job job = params.jobs[tile.job];
    job.method = HR_DEMOSAIC_CHROMA;
    demosaic_tile(job, tile.index);
}
