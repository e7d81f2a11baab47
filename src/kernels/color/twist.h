/* An affine map of colours: each pixel's three channels times a matrix, plus an offset. */
#ifndef HR_KERNELS_COLOR_TWIST_H
#define HR_KERNELS_COLOR_TWIST_H

#include "kernels/store/store_job.h"

#define HR_TWIST_CHANNELS 3
/* Multiples of the channels, so that a thread meets the channels in one order throughout. */
#define HR_TWIST_THREADS 192
#define HR_TWIST_TILE (64 * HR_TWIST_THREADS)

/* For any types, in single precision. */

typedef struct hr_twist {
    float matrix[HR_TWIST_CHANNELS][HR_TWIST_CHANNELS];
    float offset;
    bool is_uniform; /* the matrix is one factor, so any number of channels will do */
} hr_twist;

typedef struct hr_twist_job {
    const void *in;
    void *out;
    int64_t values;
    hr_dtype from, to;
    hr_twist twist;
} hr_twist_job;

typedef struct hr_twist_params {
    const hr_twist_job *jobs;
    hr_tiles tiles;
} hr_twist_params;

HR_INLINE float hr_twist_mix(const float *row, float offset, float red, float green, float blue) {
    return row[0] * red + row[1] * green + row[2] * blue + offset;
}

HR_INLINE void hr_twist_pixel(const hr_twist_job *job, hr_dtype from, hr_dtype to, int64_t index) {
    float red = hr_load_float(job->in, from, index);
    float green = hr_load_float(job->in, from, index + 1);
    float blue = hr_load_float(job->in, from, index + 2);
    for (int channel = 0; channel < HR_TWIST_CHANNELS; channel++) {
        float value = hr_twist_mix(job->twist.matrix[channel], job->twist.offset, red, green, blue);
        hr_store_float(job->out, to, index + channel, value);
    }
}

HR_INLINE float hr_twist_uniformly(const hr_twist_job *job, hr_dtype from, int64_t index) {
    return job->twist.matrix[0][0] * hr_load_float(job->in, from, index) + job->twist.offset;
}

/* Inlined with constant types, these become loops with no switch in them. */
HR_INLINE void hr_twist_all(hr_twist_job job, hr_dtype from, hr_dtype to) {
    if (job.twist.is_uniform) {
        for (int64_t index = 0; index < job.values; index++) {
            hr_store_float(job.out, to, index, hr_twist_uniformly(&job, from, index));
        }
    } else {
        for (int64_t index = 0; index < job.values; index += HR_TWIST_CHANNELS) {
            hr_twist_pixel(&job, from, to, index);
        }
    }
}

HR_INLINE void hr_twist_reference(const hr_twist_job *job) {
    if (job->from == HR_UINT8 && job->to == HR_UINT8) {
        hr_twist_all(*job, HR_UINT8, HR_UINT8);
    } else if (job->from == HR_UINT8 && job->to == HR_FLOAT32) {
        hr_twist_all(*job, HR_UINT8, HR_FLOAT32);
    } else if (job->from == HR_FLOAT32 && job->to == HR_UINT8) {
        hr_twist_all(*job, HR_FLOAT32, HR_UINT8);
    } else if (job->from == HR_FLOAT32 && job->to == HR_FLOAT32) {
        hr_twist_all(*job, HR_FLOAT32, HR_FLOAT32);
    } else {
        hr_twist_all(*job, job->from, job->to);
    }
}

void hr_twist_avx2(const hr_twist_job *job);
void hr_twist_run(const hr_twist_job *job);

/* From uint8 to uint8, in fixed point, which costs at most a tenth of a level. */

#define HR_TWIST_FRACTION_BITS 12

typedef struct hr_fixed_twist {
    int16_t matrix[HR_TWIST_CHANNELS][HR_TWIST_CHANNELS];
    int32_t offset; /* with the half that rounds the result */
} hr_fixed_twist;

typedef struct hr_fixed_twist_job {
    hr_store_job images;
    hr_fixed_twist twist;
} hr_fixed_twist_job;

typedef struct hr_fixed_twist_params {
    const hr_fixed_twist_job *jobs;
    hr_tiles tiles;
} hr_fixed_twist_params;

/* For the GPU: whole quads that follow each other, at addresses that are multiples of four. */
typedef struct hr_dense_twist_job {
    const void *in;
    void *out;
    uint32_t quads;
    hr_fixed_twist twist;
} hr_dense_twist_job;

typedef struct hr_dense_twist_params {
    const hr_dense_twist_job *jobs;
    hr_tiles tiles;
} hr_dense_twist_params;

HR_INLINE uint8_t hr_fixed_twist_channel(const hr_fixed_twist *twist, int channel, int red,
                                         int green, int blue) {
    const int16_t *row = twist->matrix[channel];
    int32_t sum = twist->offset + row[0] * red + row[1] * green + row[2] * blue;
    int32_t level = sum >> HR_TWIST_FRACTION_BITS;
    level = HR_MIN(level, UINT8_MAX);
    return (uint8_t)HR_MAX(level, 0);
}

HR_INLINE void hr_fixed_twist_row_reference(hr_fixed_twist twist, const uint8_t *__restrict in,
                                            uint8_t *__restrict out, int64_t pixels) {
    for (int64_t i = 0; i < pixels * HR_TWIST_CHANNELS; i += HR_TWIST_CHANNELS) {
        out[i] = hr_fixed_twist_channel(&twist, 0, in[i], in[i + 1], in[i + 2]);
        out[i + 1] = hr_fixed_twist_channel(&twist, 1, in[i], in[i + 1], in[i + 2]);
        out[i + 2] = hr_fixed_twist_channel(&twist, 2, in[i], in[i + 1], in[i + 2]);
    }
}

void hr_fixed_twist_row_avx2(const hr_fixed_twist *twist, const uint8_t *in, uint8_t *out,
                             int64_t pixels);

/* False if a number is too large for fixed point. */
bool hr_fix_twist(const hr_twist *twist, hr_fixed_twist *fixed);

/* `row` has room for one row of the window. */
void hr_fixed_twist_run(const hr_fixed_twist_job *job, uint8_t *row);

#endif
