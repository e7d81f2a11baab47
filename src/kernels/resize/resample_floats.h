/* Resampling of any type in single precision, one axis in each pass. Every device adds the same
 * products in the same order. */
#ifndef HR_KERNELS_RESIZE_RESAMPLE_FLOATS_H
#define HR_KERNELS_RESIZE_RESAMPLE_FLOATS_H

#include "kernels/convert.h"
#include "kernels/resize/filter.h"

#define HR_PASS_THREADS 128
#define HR_PASS_TILE_ROWS 16
#define HR_PASS_TILE_VALUES 512 /* of each row */

/* A row of the output has all its columns and channels. Rows are numbered by frame, then depth,
 * then height, and strides are in elements. */
typedef struct hr_pass {
    const void *in;
    void *out; /* dense */
    hr_dtype from, to;
    int64_t rows;
    uint32_t depth, height, row_values, channels; /* of the output */

    /* In the input. `start` is where index 0 of the resampled axis would lie. */
    int64_t start, frame_stride, depth_stride, height_stride, tap_stride;

    bool along_depth, along_width;
    int32_t taps;
    hr_tap_table weights;
} hr_pass;

typedef struct hr_pass_params {
    const hr_pass *passes;
    hr_tiles tiles;
} hr_pass_params;

/* What an output is made of: `taps` inputs from `index` on, `tap_stride` apart. */
typedef struct hr_pass_source {
    int64_t index;
    const float *weights;
} hr_pass_source;

HR_INLINE hr_pass_source hr_pass_taps(const hr_pass *pass, int64_t index, uint32_t output) {
    hr_pass_source source = {index + pass->weights.first[output] * pass->tap_stride,
                             pass->weights.real + (int64_t)output * pass->taps};
    return source;
}

/* The source of a row's first value. In a pass along the width, it is only the input row. */
HR_INLINE hr_pass_source hr_pass_row(const hr_pass *pass, uint32_t row) {
    uint32_t y = row % pass->height;
    uint32_t z = row / pass->height % pass->depth;
    uint32_t frame = row / pass->height / pass->depth;
    int64_t index = pass->start + frame * pass->frame_stride;
    if (pass->along_width) {
        hr_pass_source source = {index + z * pass->depth_stride + y * pass->height_stride, NULL};
        return source;
    }
    if (pass->along_depth) {
        return hr_pass_taps(pass, index + y * pass->height_stride, z);
    }
    return hr_pass_taps(pass, index + z * pass->depth_stride, y);
}

/* The definition of a pass, for one value of a row. */
HR_INLINE float hr_pass_value(const hr_pass *pass, hr_pass_source row, uint32_t value) {
    hr_pass_source source = {row.index + value, row.weights};
    if (pass->along_width) {
        source = hr_pass_taps(pass, row.index + value % pass->channels, value / pass->channels);
    }
    float sum = 0;
    for (int32_t tap = 0; tap < pass->taps; tap++) {
        int64_t index = source.index + tap * pass->tap_stride;
        sum += source.weights[tap] * hr_load_float(pass->in, pass->from, index);
    }
    return sum;
}

HR_INLINE uint32_t hr_pass_row_tiles(const hr_pass *pass) {
    return HR_DIVIDE_UP(pass->row_values, HR_PASS_TILE_VALUES);
}

struct hr_arena;
struct hr_resampling;

/* Gives the number of passes, having set all but the buffers between them. `weights` has an entry
 * for each axis, and `passes` has room for as many. */
int hr_plan_passes(const struct hr_resampling *resampling, const hr_tap_table *weights,
                   hr_pass *passes);

/* The bytes that a pass before the last one writes. */
size_t hr_pass_size(const hr_pass *pass);

/* On the host. False means no memory, with the message set. */
bool hr_run_pass(const hr_pass *pass, struct hr_arena *scratch);

#endif
