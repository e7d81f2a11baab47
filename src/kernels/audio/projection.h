/* Multiplies each line of an array by a matrix whose rows are zero outside one band. Mel filters
 * have narrow bands, and a cosine transform has full ones. */
#ifndef HR_KERNELS_AUDIO_PROJECTION_H
#define HR_KERNELS_AUDIO_PROJECTION_H

#include "device/tiles.h"
#include "kernels/audio/lines.h"

#define HR_PROJECTION_THREADS 256
#define HR_PROJECTION_TILE 1024 /* outputs */

/* A matrix is a band for each row, followed in memory by the weights. */
typedef struct hr_band {
    int32_t first, count; /* columns */
    int32_t start;        /* among the weights */
} hr_band;

typedef struct hr_projection_job {
    const float *in;
    float *out;
    const hr_band *bands;
    hr_lines from, to; /* they differ only in length */
} hr_projection_job;

typedef struct hr_projection_params {
    const hr_projection_job *jobs;
    hr_tiles tiles;
} hr_projection_params;

HR_INLINE const float *hr_band_weights(const hr_band *bands, int64_t rows, int64_t row) {
    return (const float *)(bands + rows) + bands[row].start;
}

/* Element `row` of the product with the line that starts at `line`. */
HR_INLINE float hr_project_one(const hr_projection_job *job, const float *line, int64_t row) {
    hr_band band = job->bands[row];
    const float *weights = hr_band_weights(job->bands, job->to.length, row);
    const float *in = line + band.first * job->from.stride;
    float sum = 0;
    for (int i = 0; i < band.count; i++) {
        sum += in[i * job->from.stride] * weights[i];
    }
    return sum;
}

#endif
