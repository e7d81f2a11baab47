#include "device/kernel.cuh"

#include "kernels/filters/correlate.h"
#include "kernels/move/cells.cuh"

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

struct window_row {
    float taps[HR_SMALL_WINDOW];
};

/* The window slides down the strip in registers, so each step loads one row of it. */
template <hr_dtype DTYPE, typename T>
HR_DEVICE void correlate_strip(const hr_correlate_job &job, uint32_t strip) {
    const int rows_at_once = 4;
    uint32_t columns = hr_correlate_columns(&job);
    uint32_t height = job.in_size[1];
    uint32_t bands = HR_DIVIDE_UP(height, HR_STRIP_ROWS);
    uint32_t column = strip % columns;
    uint32_t top = strip / columns % bands * HR_STRIP_ROWS;
    uint32_t image_start = strip / columns / bands * height * columns;
    uint32_t x = column / job.channels;
    uint32_t channel = column % job.channels;
    uint32_t row_past_end = hr_correlate_source(&job, 1, height - 1, HR_SMALL_WINDOW - 1);

    const T *sources[HR_SMALL_WINDOW];
    float weights[HR_SMALL_WINDOW * HR_SMALL_WINDOW];
#pragma unroll
    for (int tap = 0; tap < HR_SMALL_WINDOW; tap++) {
        uint32_t source = hr_correlate_source(&job, 2, x, tap) * job.channels + channel;
        sources[tap] = (const T *)job.in + image_start + source;
    }
#pragma unroll
    for (int i = 0; i < HR_SMALL_WINDOW * HR_SMALL_WINDOW; i++) {
        weights[i] = __ldg(job.weights + i);
    }
    auto load_row = [&](uint32_t y) {
        uint32_t start = (y < height ? y : row_past_end) * columns;
        return window_row{{(float)__ldg(sources[0] + start), (float)__ldg(sources[1] + start),
                           (float)__ldg(sources[2] + start)}};
    };

    T *out = (T *)job.out + image_start + column;
    window_row rows[rows_at_once + 2] = {load_row(hr_correlate_source(&job, 1, top, 0)),
                                         load_row(top)};
#pragma unroll 1
    for (uint32_t y = top; y < HR_MIN(top + HR_STRIP_ROWS, height); y += rows_at_once) {
#pragma unroll
        for (int i = 0; i < rows_at_once; i++) {
            rows[i + 2] = load_row(y + i + 1);
        }
#pragma unroll
        for (int i = 0; i < rows_at_once; i++) {
            float sum = 0;
#pragma unroll
            for (int tap = 0; tap < HR_SMALL_WINDOW * HR_SMALL_WINDOW; tap++) {
                sum += weights[tap] * rows[i + tap / HR_SMALL_WINDOW].taps[tap % HR_SMALL_WINDOW];
            }
            if (y + i < height) {
                uint32_t start = (y + i) * columns;
                hr_store_float(out, DTYPE, start, sum);
            }
        }
        rows[0] = rows[rows_at_once];
        rows[1] = rows[rows_at_once + 1];
    }
}

HR_KERNEL(correlate_small, HR_CELL_THREADS, hr_correlate_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_correlate_job job = params.jobs[tile.job];
    uint32_t strip = tile.index * HR_CELL_THREADS + threadIdx.x;
    if (strip >= hr_correlate_strips(&job)) {
        return;
    }
    if (job.from == HR_UINT8) {
        correlate_strip<HR_UINT8, uint8_t>(job, strip);
    } else {
        correlate_strip<HR_FLOAT32, float>(job, strip);
    }
}
