/* Banded products with a line in each lane. They add in the order of hr_project_one(). */
#ifndef HR_KERNELS_AUDIO_PROJECTION_LOOPS_H
#define HR_KERNELS_AUDIO_PROJECTION_LOOPS_H

#include "kernels/audio/lanes.h"
#include "kernels/audio/projection.h"

#define STRIP_VECTORS 4 /* sums that are under way together */
#define STRIP (STRIP_VECTORS * LANES)

HR_INLINE void project_strip(const float *in, int64_t stride, const float *weights, int count,
                             float *out) {
    lanes sums[STRIP_VECTORS] = {0};
    for (int i = 0; i < count; i++) {
        for (int vector = 0; vector < STRIP_VECTORS; vector++) {
            sums[vector] += load_lanes(in + i * stride + vector * LANES) * weights[i];
        }
    }
    for (int vector = 0; vector < STRIP_VECTORS; vector++) {
        store_lanes(out + vector * LANES, sums[vector]);
    }
}

/* For lines that lie side by side, at least a strip of them. The last strip overlaps. */
static void project_columns(const hr_projection_job *job, int64_t first) {
    int64_t stride = job->from.stride;
    for (int64_t row = 0; row < job->to.length; row++) {
        hr_band band = job->bands[row];
        const float *weights = hr_band_weights(job->bands, job->to.length, row);
        const float *in = job->in + hr_line_start(job->from, first) + band.first * stride;
        float *out = job->out + hr_line_start(job->to, first) + row * stride;
        for (int64_t column = 0; column < stride; column += STRIP) {
            int64_t start = HR_MIN(column, stride - STRIP);
            project_strip(in + start, stride, weights, band.count, out + start);
        }
    }
}

static void project_rows(const hr_projection_job *job, int64_t first, lanes *scratch) {
    lanes *sums = scratch + job->from.length;
    load_rows(job->in + first * job->from.length, job->from.length, job->from.length, scratch);
    for (int64_t row = 0; row < job->to.length; row++) {
        hr_band band = job->bands[row];
        const float *weights = hr_band_weights(job->bands, job->to.length, row);
        lanes sum = {0};
        for (int i = 0; i < band.count; i++) {
            sum += scratch[band.first + i] * weights[i];
        }
        sums[row] = sum;
    }
    store_lines(sums, job->to, first, job->out);
}

static void project(const hr_projection_job *job, void *scratch) {
    int64_t line = 0;
    for (; job->from.stride >= STRIP && line < job->from.count; line += job->from.stride) {
        project_columns(job, line);
    }
    for (; job->from.stride == 1 && line + LANES <= job->from.count; line += LANES) {
        project_rows(job, line, scratch);
    }
    for (; line < job->from.count; line++) {
        const float *in = job->in + hr_line_start(job->from, line);
        float *out = job->out + hr_line_start(job->to, line);
        for (int64_t row = 0; row < job->to.length; row++) {
            out[row * job->to.stride] = hr_project_one(job, in, row);
        }
    }
}

#endif
