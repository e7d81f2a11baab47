/* The round trip as loops for the compiler to vectorise, once for each instruction set. */
#ifndef HR_CODECS_JPEG_ROUND_TRIP_LOOPS_H
#define HR_CODECS_JPEG_ROUND_TRIP_LOOPS_H

#include <string.h>

#include "codecs/jpeg/round_trip.h"

/* Rows of chroma at full width: the upper and lower of Cb, then of Cr. */
#define HR_TRIP_SCRATCH_ROWS 4
/* So many neighbouring blocks are transformed at a time, each in a vector's lane. */
#define HR_TRIP_LANES 32

typedef int32_t hr_trip_lanes[HR_JPEG_BLOCK_VALUES][HR_TRIP_LANES];
typedef enum hr_trip_step {
    HR_TRIP_ROWS,
    HR_TRIP_COLUMNS,
    HR_TRIP_ROWS_BACK
} hr_trip_step;

HR_INLINE void hr_trip_split_row(const hr_trip_job *job, int32_t y, uint8_t *restrict luma,
                                 uint8_t *restrict cb, uint8_t *restrict cr) {
    int64_t width = job->width;
    const uint8_t *restrict in = job->in + y * width * 3;
    for (int64_t x = 0; x < width; x++) {
        luma[x] = hr_trip_sample(0, in[3 * x], in[3 * x + 1], in[3 * x + 2]);
        cb[x] = hr_trip_sample(1, in[3 * x], in[3 * x + 1], in[3 * x + 2]);
        cr[x] = hr_trip_sample(2, in[3 * x], in[3 * x + 1], in[3 * x + 2]);
    }
    size_t padding = hr_trip_stride(job, 0) - width;
    memset(luma + width, luma[width - 1], padding);
    memset(cb + width, cb[width - 1], padding);
    memset(cr + width, cr[width - 1], padding);
}

HR_INLINE void hr_trip_halve(const uint8_t *restrict upper, const uint8_t *restrict lower,
                             uint8_t *restrict out, int32_t count) {
    for (int32_t x = 0; x < count; x++) {
        int64_t left = 2 * (int64_t)x;
        out[x] =
            hr_trip_downsample(upper[left] + upper[left + 1] + lower[left] + lower[left + 1], x);
    }
}

HR_INLINE void hr_trip_split(const hr_trip_job *job, uint8_t *scratch) {
    int64_t stride = hr_trip_stride(job, 0);
    for (int32_t y = 0; y < HR_ROUND_UP(job->height, HR_TRIP_MCU_SIDE); y += 2) {
        for (int lower = 0; lower <= 1; lower++) {
            hr_trip_split_row(job, hr_trip_source_row(job, y / 2, lower),
                              hr_trip_row(job, 0, y + lower), scratch + lower * stride,
                              scratch + (2 + lower) * stride);
        }
        if (y >= job->height) {
            memcpy(hr_trip_row(job, 0, y), hr_trip_row(job, 0, y + 1), stride);
        }
        for (int plane = 1; plane < HR_TRIP_PLANES; plane++) {
            const uint8_t *upper = scratch + 2 * stride * (plane - 1);
            hr_trip_halve(upper, upper + stride, hr_trip_row(job, plane, y / 2),
                          (int32_t)(stride / 2));
        }
    }
}

/* One row or column of each block. */
HR_INLINE void hr_trip_line(hr_trip_lanes blocks, hr_trip_step step, int line, const uint8_t *steps,
                            int count) {
    int first = step == HR_TRIP_COLUMNS ? line : line * HR_JPEG_BLOCK_SIDE;
    int stride = step == HR_TRIP_COLUMNS ? HR_JPEG_BLOCK_SIDE : 1;
    HR_INDEPENDENT_ITERATIONS
    for (int lane = 0; lane < count; lane++) {
        int32_t values[HR_JPEG_BLOCK_SIDE];
        for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
            values[i] = blocks[first + i * stride][lane];
        }
        if (step == HR_TRIP_ROWS) {
            hr_trip_dct_pass(values, HR_TRIP_ROW_SHIFT);
        } else if (step == HR_TRIP_COLUMNS) {
            hr_trip_column(values, steps + line);
        } else {
            hr_jpeg_idct_pass(values, HR_JPEG_ROW_SHIFT);
        }
        for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
            blocks[first + i * stride][lane] = values[i];
        }
    }
}

/* Whole vectors are done even for the last blocks of a row, as that costs less than a tail. */
HR_INLINE void hr_trip_blocks(uint8_t *samples, int64_t stride, size_t width,
                              const uint8_t *steps) {
    int count = (int)HR_ROUND_UP(width / HR_JPEG_BLOCK_SIDE, HR_TRIP_LANES / 2);
    uint8_t row[HR_TRIP_LANES][HR_JPEG_BLOCK_SIDE] = {0};
    hr_trip_lanes blocks;
    for (int y = 0; y < HR_JPEG_BLOCK_SIDE; y++) {
        memcpy(row, samples + y * stride, width);
        for (int lane = 0; lane < HR_TRIP_LANES; lane++) {
            for (int x = 0; x < HR_JPEG_BLOCK_SIDE; x++) {
                blocks[y * HR_JPEG_BLOCK_SIDE + x][lane] = row[lane][x] - HR_JPEG_CENTER;
            }
        }
        hr_trip_line(blocks, HR_TRIP_ROWS, y, steps, count);
    }
    for (int x = 0; x < HR_JPEG_BLOCK_SIDE; x++) {
        hr_trip_line(blocks, HR_TRIP_COLUMNS, x, steps, count);
    }
    for (int y = 0; y < HR_JPEG_BLOCK_SIDE; y++) {
        hr_trip_line(blocks, HR_TRIP_ROWS_BACK, y, steps, count);
        for (int lane = 0; lane < HR_TRIP_LANES; lane++) {
            for (int x = 0; x < HR_JPEG_BLOCK_SIDE; x++) {
                row[lane][x] = hr_jpeg_sample(blocks[y * HR_JPEG_BLOCK_SIDE + x][lane]);
            }
        }
        memcpy(samples + y * stride, row, width);
    }
}

HR_INLINE void hr_trip_plane(const hr_trip_job *job, int plane) {
    const int most = HR_TRIP_LANES * HR_JPEG_BLOCK_SIDE;
    int64_t stride = hr_trip_stride(job, plane);
    int32_t height = HR_ROUND_UP(job->height, HR_TRIP_MCU_SIDE) >> (plane > 0);
    for (int32_t y = 0; y < height; y += HR_JPEG_BLOCK_SIDE) {
        for (int64_t x = 0; x < stride; x += most) {
            hr_trip_blocks(hr_trip_row(job, plane, y) + x, stride, HR_MIN(stride - x, most),
                           job->steps[plane > 0]);
        }
    }
}

/* hr_trip_chroma() for a row. Between two samples lie two pixels, which blend them both. */
HR_INLINE void hr_trip_widen(const hr_trip_job *job, int plane, int32_t y, uint8_t *restrict out) {
    const uint8_t *near = hr_trip_row(job, plane, y / 2);
    const uint8_t *far =
        hr_trip_row(job, plane, hr_jpeg_far_sample(y, HR_DIVIDE_UP(job->height, 2)));
    int64_t gaps = hr_jpeg_blends_chroma(job->width, 2) ? (job->width - 1) / 2 : 0;
    for (int64_t x = 0; x < gaps; x++) {
        int32_t left = hr_jpeg_blend(near[x], far[x]);
        int32_t right = hr_jpeg_blend(near[x + 1], far[x + 1]);
        out[2 * x + 1] = hr_jpeg_upsample_h2v2(left, right, 1);
        out[2 * x + 2] = hr_jpeg_upsample_h2v2(right, left, 0);
    }
    out[0] = hr_trip_chroma(job, plane, y, 0);
    for (int32_t x = (int32_t)(2 * gaps + 1); x < job->width; x++) {
        out[x] = hr_trip_chroma(job, plane, y, x);
    }
}

HR_INLINE void hr_trip_join_row(const uint8_t *restrict luma, const uint8_t *restrict cb,
                                const uint8_t *restrict cr, uint8_t *restrict out, int64_t width) {
    for (int64_t x = 0; x < width; x++) {
        hr_trip_store(out + 3 * x, luma[x], cb[x], cr[x]);
    }
}

HR_INLINE void hr_trip_reference(const hr_trip_job *job, uint8_t *scratch) {
    hr_trip_split(job, scratch);
    for (int plane = 0; plane < HR_TRIP_PLANES; plane++) {
        hr_trip_plane(job, plane);
    }
    int64_t width = job->width;
    for (int32_t y = 0; y < job->height; y++) {
        hr_trip_widen(job, 1, y, scratch);
        hr_trip_widen(job, 2, y, scratch + width);
        hr_trip_join_row(hr_trip_row(job, 0, y), scratch, scratch + width, job->out + y * width * 3,
                         width);
    }
}

#endif
