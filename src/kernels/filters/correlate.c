/* Each row of the window reads a line: a row of the input as floats, with its border added. */
#include "kernels/filters/correlate.h"

#include "base/cpu.h"

static int64_t line_length(const hr_correlate_job *job) {
    return (int64_t)(job->out_size[2] + job->window[2] - 1) * job->channels;
}

static void fill_floats(float *values, int64_t count, float fill) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = fill;
    }
}

static void pad_pixel(const hr_correlate_job *job, float *line, int32_t position) {
    int64_t channels = job->channels;
    int32_t source = hr_correlate_source(job, 2, position, 0);
    if (source < 0) {
        fill_floats(line + position * channels, channels, hr_correlate_fill(job));
    } else {
        memcpy(line + position * channels, line + (job->anchor[2] + source) * channels,
               channels * sizeof(float));
    }
}

static void load_line(const hr_correlate_job *job, int64_t row, float *line) {
    if (row < 0) {
        fill_floats(line, line_length(job), hr_correlate_fill(job));
        return;
    }
    int64_t channels = job->channels;
    int64_t count = job->in_size[2] * channels;
    hr_load_floats(job->in, job->from, row * count, count, line + job->anchor[2] * channels);
    for (int32_t x = 0; x < job->anchor[2]; x++) {
        pad_pixel(job, line, x);
    }
    for (int32_t x = job->anchor[2] + job->in_size[2]; x * channels < line_length(job); x++) {
        pad_pixel(job, line, x);
    }
}

static void add_line(const hr_correlate_job *job, const float *weights, const float *line,
                     float *sums) {
    int64_t count = hr_correlate_columns(job);
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_correlate_line_avx2(weights, job->window[2], line, job->channels, sums, count);
        return;
    }
#endif
    hr_correlate_line(weights, job->window[2], line, job->channels, sums, count);
}

size_t hr_correlate_scratch_size(const hr_correlate_job *job) {
    int64_t lines = (int64_t)job->window[0] * job->window[1];
    return (hr_correlate_columns(job) + lines * line_length(job)) * sizeof(float);
}

/* Each plane of the window has a ring of lines, so a step down loads only one line for it. */
void hr_correlate_run(const hr_correlate_job *job, void *scratch) {
    int64_t columns = hr_correlate_columns(job);
    int32_t height = job->window[1];
    float *sums = scratch;
    for (int32_t number = 0; number < hr_correlate_rows(job); number++) {
        hr_correlate_row row = hr_correlate_row_at(job, number);
        const float *weights = job->weights;
        fill_floats(sums, columns, 0);
        for (int32_t z = 0; z < job->window[0]; z++) {
            for (int32_t y = 0; y < height; y++) {
                float *line =
                    sums + columns + (z * height + (row.y + y) % height) * line_length(job);
                if (row.y == 0 || y == height - 1) {
                    load_line(job, hr_correlate_source_row(job, row, z, y), line);
                }
                add_line(job, weights, line, sums);
                weights += job->window[2];
            }
        }
        hr_store_floats(job->out, job->to, number * columns, columns, sums);
    }
}
