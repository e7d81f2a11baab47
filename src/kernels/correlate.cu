#include "device/kernel.cuh"

#include "kernels/cells.cuh"
#include "kernels/correlate.h"

HR_DEVICE void correlate_cell(const hr_correlate_job &job, hr_dtype from, int32_t number,
                              int32_t column) {
    hr_correlate_row row = hr_correlate_row_at(&job, number);
    int32_t x = column / job.channels;
    int32_t channel = column - x * job.channels;
    int32_t left = x - job.anchor[2];
    bool is_inside = left >= 0 && left + job.window[2] <= job.in_size[2];
    const float *weight = job.weights;
    float sum = 0;
    for (int32_t tap_z = 0; tap_z < job.window[0]; tap_z++) {
        for (int32_t tap_y = 0; tap_y < job.window[1]; tap_y++) {
            int64_t source_row = hr_correlate_source_row(&job, row, tap_z, tap_y);
            int64_t start = source_row * (job.in_size[2] * job.channels) + channel;
            if (is_inside && source_row >= 0) {
                for (int32_t tap = 0; tap < job.window[2]; tap++) {
                    sum += *weight++ *
                           hr_load_float(job.in, from, start + (left + tap) * job.channels);
                }
                continue;
            }
            for (int32_t tap = 0; tap < job.window[2]; tap++) {
                int32_t source = hr_correlate_source(&job, 2, x, tap);
                bool is_filled = source < 0 || source_row < 0;
                sum += *weight++ *
                       (is_filled ? hr_correlate_fill(&job)
                                  : hr_load_float(job.in, from, start + source * job.channels));
            }
        }
    }
    hr_store_float(job.out, job.to, (int64_t)number * hr_correlate_columns(&job) + column, sum);
}

HR_KERNEL(correlate, HR_CELL_THREADS, hr_correlate_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_correlate_job job = params.jobs[tile.job];
    hr_visit_cells(tile.index, hr_correlate_rows(&job), hr_correlate_columns(&job),
                   [&](int32_t row, int32_t column) {
                       /* A constant type takes the switch out of the loop over the window. */
                       if (job.from == HR_UINT8) {
                           correlate_cell(job, HR_UINT8, row, column);
                       } else if (job.from == HR_FLOAT32) {
                           correlate_cell(job, HR_FLOAT32, row, column);
                       } else {
                           correlate_cell(job, job.from, row, column);
                       }
                   });
}
