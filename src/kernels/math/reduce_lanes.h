/* The host's inner loops for bytes, and for types that floats hold exactly: rows of elements are
 * added to a row of running totals, so no lane waits for another. Each instruction set compiles its
 * own copy. */
#ifndef HR_KERNELS_MATH_REDUCE_LANES_H
#define HR_KERNELS_MATH_REDUCE_LANES_H

#include "kernels/math/reduce.h"

#define HR_REDUCE_LANES 384

/* More rows could overflow the squares of bytes. */
#define HR_REDUCE_MAX_ROWS 65536

/* A kind of total and a type of element use only some of these. */
typedef struct hr_reduce_lanes {
    double sums[HR_REDUCE_LANES], squares[HR_REDUCE_LANES], origins[HR_REDUCE_LANES];
    float extremes[HR_REDUCE_LANES];
    uint32_t byte_sums[HR_REDUCE_LANES], byte_squares[HR_REDUCE_LANES];
    uint8_t byte_extremes[HR_REDUCE_LANES];
} hr_reduce_lanes;

/* Lane j of row i is the element at offset + i * stride + j * step. */
typedef struct hr_reduce_rows {
    const void *data;
    int64_t offset, stride, step;
    int64_t count;
    int width;
} hr_reduce_rows;

void hr_lanes_add_avx2(hr_total_kind kind, hr_dtype dtype, hr_reduce_rows rows,
                       hr_reduce_lanes *lanes);

HR_INLINE void hr_lane_add_byte(hr_total_kind kind, hr_reduce_lanes *lanes, int lane,
                                uint8_t value) {
    if (kind == HR_TOTAL_MIN) {
        lanes->byte_extremes[lane] = HR_MIN(value, lanes->byte_extremes[lane]);
    } else if (kind == HR_TOTAL_MAX) {
        lanes->byte_extremes[lane] = HR_MAX(value, lanes->byte_extremes[lane]);
    } else {
        lanes->byte_sums[lane] += value;
    }
    if (kind == HR_TOTAL_MOMENTS) {
        lanes->byte_squares[lane] += (uint16_t)(value * value);
    }
}

HR_INLINE void hr_lane_add_float(hr_total_kind kind, hr_reduce_lanes *lanes, int lane,
                                 float value) {
    if (kind == HR_TOTAL_MIN) {
        lanes->extremes[lane] = HR_MIN(value, lanes->extremes[lane]);
    } else if (kind == HR_TOTAL_MAX) {
        lanes->extremes[lane] = HR_MAX(value, lanes->extremes[lane]);
    } else if (kind == HR_TOTAL_MOMENTS) {
        double distance = value - lanes->origins[lane];
        lanes->sums[lane] += distance;
        lanes->squares[lane] += distance * distance;
    } else {
        lanes->sums[lane] += value;
    }
}

HR_INLINE void hr_lanes_add_as(hr_total_kind kind, hr_dtype dtype, const void *restrict data,
                               hr_reduce_rows rows, int64_t step, hr_reduce_lanes *restrict lanes) {
    for (int64_t row = 0; row < rows.count; row++) {
        int64_t first = rows.offset + row * rows.stride;
        for (int lane = 0; lane < rows.width; lane++) {
            if (dtype == HR_UINT8) {
                hr_lane_add_byte(kind, lanes, lane, ((const uint8_t *)data)[first + lane * step]);
            } else {
                hr_lane_add_float(kind, lanes, lane,
                                  hr_load_float(data, dtype, first + lane * step));
            }
        }
    }
}

HR_INLINE void hr_lanes_add_kind(hr_total_kind kind, hr_dtype dtype, hr_reduce_rows rows,
                                 hr_reduce_lanes *lanes) {
    if (dtype == HR_UINT8 && rows.step == 1) {
        hr_lanes_add_as(kind, HR_UINT8, rows.data, rows, 1, lanes);
    } else if (dtype == HR_UINT8) {
        hr_lanes_add_as(kind, HR_UINT8, rows.data, rows, rows.step, lanes);
    } else if (dtype == HR_FLOAT32 && rows.step == 1) {
        hr_lanes_add_as(kind, HR_FLOAT32, rows.data, rows, 1, lanes);
    } else if (dtype == HR_FLOAT32) {
        hr_lanes_add_as(kind, HR_FLOAT32, rows.data, rows, rows.step, lanes);
    } else if (dtype == HR_INT16 && rows.step == 1) {
        hr_lanes_add_as(kind, HR_INT16, rows.data, rows, 1, lanes);
    } else if (dtype == HR_UINT16 && rows.step == 1) {
        hr_lanes_add_as(kind, HR_UINT16, rows.data, rows, 1, lanes);
    } else {
        hr_lanes_add_as(kind, dtype, rows.data, rows, rows.step, lanes);
    }
}

HR_INLINE void hr_lanes_add(hr_total_kind kind, hr_dtype dtype, hr_reduce_rows rows,
                            hr_reduce_lanes *lanes) {
    switch (kind) {
    case HR_TOTAL_MIN:
        hr_lanes_add_kind(HR_TOTAL_MIN, dtype, rows, lanes);
        break;
    case HR_TOTAL_MAX:
        hr_lanes_add_kind(HR_TOTAL_MAX, dtype, rows, lanes);
        break;
    case HR_TOTAL_MOMENTS:
        hr_lanes_add_kind(HR_TOTAL_MOMENTS, dtype, rows, lanes);
        break;
    default:
        hr_lanes_add_kind(HR_TOTAL_SUM, dtype, rows, lanes);
    }
}

#endif
