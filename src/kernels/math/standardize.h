/* (input - mean) * factor + shift on the GPU, from bytes or floats to floats, where the means
 * follow one run of axes. It gives the bytes of that expression, at the speed of memory. */
#ifndef HR_KERNELS_MATH_STANDARDIZE_H
#define HR_KERNELS_MATH_STANDARDIZE_H

#include "device/tiles.h"
#include "headrace/core.h"

#define HR_STANDARDIZE_THREADS 256
#define HR_STANDARDIZE_TILE 16384

/* Element i belongs to the slice i / run_length % slice_count. */
typedef struct hr_standardize_job {
    const void *in;
    float *out;
    const float *normalizer; /* each slice's mean, and then each one's factor */
    uint32_t count, run_length, slice_count;
    float shift;
    hr_dtype from;
} hr_standardize_job;

typedef struct hr_standardize_params {
    const hr_standardize_job *jobs;
    hr_tiles tiles;
} hr_standardize_params;

#endif
