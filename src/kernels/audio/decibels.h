/* Magnitudes as decibels, with a logarithm that has no branch or table. */
#ifndef HR_KERNELS_AUDIO_DECIBELS_H
#define HR_KERNELS_AUDIO_DECIBELS_H

#include <float.h>

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_DECIBELS_THREADS 256
#define HR_DECIBELS_TILE 4096

typedef struct hr_decibels_job {
    const float *in;
    float *out;
    int64_t count;
    float reference;   /* 0 stands for the largest value, which the GPU writes here */
    float least_ratio; /* positive */
    float factor;      /* of the natural logarithm */
} hr_decibels_job;

typedef struct hr_decibels_params {
    hr_decibels_job *jobs;
    hr_tiles tiles;
} hr_decibels_params;

/* Of a positive number, to a few units in the last place. */
HR_INLINE float hr_natural_log(float value) {
    const int mantissa_bits = FLT_MANT_DIG - 1;
    bool is_subnormal = value < FLT_MIN;
    uint32_t bits = hr_float_bits(value * (is_subnormal ? 1 / FLT_EPSILON : 1));
    int32_t exponent = (int32_t)(bits - hr_float_bits((float)M_SQRT1_2)) >> mantissa_bits;
    float near_one = hr_float_from_bits(bits - ((uint32_t)exponent << mantissa_bits));
    exponent -= is_subnormal ? mantissa_bits : 0;

    /* The logarithm is twice the inverse hyperbolic tangent of this. */
    float ratio = (near_one - 1) / (near_one + 1);
    float square = ratio * ratio;
    float series = 2 + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7)));
    float logarithm = (float)exponent * (float)M_LN2 + ratio * series;
    return value > FLT_MAX ? value : logarithm;
}

/* A sample with nothing above 0 is measured against 1. */
HR_INLINE float hr_decibel_scale(float reference) {
    return reference == 0 ? 1 : 1 / reference;
}

HR_INLINE float hr_decibels(const hr_decibels_job *job, float scale, float value) {
    float ratio = value * scale;
    return job->factor * hr_natural_log(HR_MAX(ratio, job->least_ratio));
}

#endif
