/* Slides any window of weights over images or volumes, for any types, in single precision. */
#ifndef HR_KERNELS_FILTERS_CORRELATE_H
#define HR_KERNELS_FILTERS_CORRELATE_H

#include "kernels/filters/convolve.h"
#include "kernels/move/cells.h"

#define HR_CORRELATE_AXES 3 /* depth, height and width */

/* The GPU's kernel for small windows gives each thread a strip: one column of this many rows. */
#define HR_SMALL_WINDOW 3
#define HR_STRIP_ROWS 32

typedef enum hr_padding {
    HR_PADDING_REFLECT_101,
    HR_PADDING_REFLECT_1001,
    HR_PADDING_WRAP,
    HR_PADDING_CLAMP,
    HR_PADDING_CONSTANT,
} hr_padding;

/* Both arrays have the shape (volumes, depth, height, width, channels), and are not empty. */
typedef struct hr_correlate_job {
    const void *in;
    void *out;
    const float *weights;
    const void *fill; /* one element, or NULL for 0 */
    hr_dtype from, to, fill_type;
    hr_padding padding;
    int32_t volumes, channels;
    int32_t in_size[HR_CORRELATE_AXES], out_size[HR_CORRELATE_AXES];
    int32_t window[HR_CORRELATE_AXES], anchor[HR_CORRELATE_AXES];
} hr_correlate_job;

typedef struct hr_correlate_params {
    const hr_correlate_job *jobs;
    hr_tiles tiles;
} hr_correlate_params;

/* The output as a grid of cells. */
HR_INLINE int32_t hr_correlate_rows(const hr_correlate_job *job) {
    return job->volumes * job->out_size[0] * job->out_size[1];
}

HR_INLINE int32_t hr_correlate_columns(const hr_correlate_job *job) {
    return job->out_size[2] * job->channels;
}

/* A centred 3 x 3 window over images of bytes or floats, which keep their size and type. */
HR_INLINE bool hr_correlate_is_small(const hr_correlate_job *job) {
    bool is_small = job->window[0] == 1 && job->padding != HR_PADDING_CONSTANT &&
                    job->from == job->to && (job->from == HR_UINT8 || job->from == HR_FLOAT32) &&
                    (int64_t)hr_correlate_rows(job) * hr_correlate_columns(job) <= INT32_MAX;
    for (int axis = 1; axis < HR_CORRELATE_AXES; axis++) {
        is_small = is_small && job->window[axis] == HR_SMALL_WINDOW && job->anchor[axis] == 1 &&
                   job->out_size[axis] == job->in_size[axis];
    }
    return is_small;
}

HR_INLINE uint32_t hr_correlate_strips(const hr_correlate_job *job) {
    return job->volumes * job->out_size[0] * HR_DIVIDE_UP(job->out_size[1], HR_STRIP_ROWS) *
           hr_correlate_columns(job);
}

HR_INLINE float hr_correlate_fill(const hr_correlate_job *job) {
    return job->fill ? hr_load_float(job->fill, job->fill_type, 0) : 0;
}

/* The position along an axis that a tap of the window reads, or -1 for the fill. */
HR_INLINE int32_t hr_correlate_source(const hr_correlate_job *job, int axis, int32_t position,
                                      int32_t tap) {
    int32_t length = job->in_size[axis];
    int32_t index = position + tap - job->anchor[axis];
    if (index >= 0 && index < length) {
        return index;
    }
    switch (job->padding) {
    case HR_PADDING_REFLECT_101:
        return (int32_t)hr_reflect(index, length);
    case HR_PADDING_REFLECT_1001:
        index = (index < 0 ? -1 - index : index) % (2 * length);
        return HR_MIN(index, 2 * length - 1 - index);
    case HR_PADDING_WRAP:
        return (index % length + length) % length;
    case HR_PADDING_CLAMP:
        return index < 0 ? 0 : length - 1;
    default:
        return -1;
    }
}

/* A row of the output, by its place in a volume. */
typedef struct hr_correlate_row {
    int32_t volume, z, y;
} hr_correlate_row;

HR_INLINE hr_correlate_row hr_correlate_row_at(const hr_correlate_job *job, int32_t number) {
    int32_t plane = number / job->out_size[1];
    hr_correlate_row row = {plane / job->out_size[0], plane % job->out_size[0],
                            number % job->out_size[1]};
    return row;
}

/* The number of the input's row that a row of the window reads, or -1 for the fill. */
HR_INLINE int64_t hr_correlate_source_row(const hr_correlate_job *job, hr_correlate_row row,
                                          int32_t tap_z, int32_t tap_y) {
    int32_t z = hr_correlate_source(job, 0, row.z, tap_z);
    int32_t y = hr_correlate_source(job, 1, row.y, tap_y);
    return z < 0 || y < 0 ? -1 : ((int64_t)row.volume * job->in_size[0] + z) * job->in_size[1] + y;
}

/* Adds `count` values of a padded row to the sums for each tap in turn, as every device does. */
HR_INLINE void hr_correlate_line(const float *weights, int32_t taps, const float *__restrict line,
                                 int64_t tap_stride, float *__restrict sums, int64_t count) {
    for (int32_t tap = 0; tap < taps; tap++) {
        float weight = weights[tap];
        for (int64_t i = 0; i < count; i++) {
            sums[i] += weight * line[tap * tap_stride + i];
        }
    }
}

void hr_correlate_line_avx2(const float *weights, int32_t taps, const float *line,
                            int64_t tap_stride, float *sums, int64_t count);

/* On the host, with that many bytes of scratch memory. */
size_t hr_correlate_scratch_size(const hr_correlate_job *job);
void hr_correlate_run(const hr_correlate_job *job, void *scratch);

#endif
