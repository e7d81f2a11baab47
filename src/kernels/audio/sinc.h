/* Resampling in time, with a sinc under a Hann window whose width does not depend on the ratio.
 *
 * The filter is a table with HR_SINC_PHASES entries between two samples, read with linear
 * interpolation. Positions are exact at the start of each run of outputs, and advance within it by
 * additions in single precision. Both are as on DALI's CPU, whose results depend on them by more
 * than a thousandth. */
#ifndef HR_KERNELS_AUDIO_SINC_H
#define HR_KERNELS_AUDIO_SINC_H

#include "base/status.h"
#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_SINC_PHASES 32
#define HR_SINC_RUN 256
#define HR_SINC_TAP_GROUP 8

typedef struct hr_sinc {
    int32_t lobes; /* on each side */
    int32_t taps;  /* 2 * lobes, and zeros up to a whole group */
    float *curve;  /* [tap][phase], and one more */
    float *rows;   /* [phase][weights, then their slopes][tap] */
} hr_sinc;

/* value * scale + offset */
typedef struct hr_level_map {
    float scale, offset;
} hr_level_map;

typedef struct hr_sinc_job {
    const void *in;
    void *out;
    hr_dtype from, to;
    int64_t in_length, out_length, channels;
    double step; /* in inputs for each output */
    hr_level_map before, after;
    hr_sinc filter;
} hr_sinc_job;

typedef struct hr_sinc_params {
    const hr_sinc_job *jobs;
    hr_tiles tiles;
} hr_sinc_params;

/* Where the filter lies for one output. */
typedef struct hr_sinc_place {
    float next; /* the first input that is not before it, counted from the run's */
    int32_t phase;
    float fraction; /* of the way to the next phase */
} hr_sinc_place;

/* Gives the position of a run's first output, as an input and what is left over. */
HR_INLINE float hr_sinc_run_start(const hr_sinc_job *job, int64_t output, int64_t *input) {
    double position = (double)output * job->step;
    *input = (int64_t)position;
    return (float)(position - (double)*input);
}

HR_INLINE hr_sinc_place hr_sinc_place_at(float offset) {
    float next = ceilf(offset);
    float phases = (next - offset) * HR_SINC_PHASES;
    int32_t phase = HR_MIN((int32_t)phases, HR_SINC_PHASES - 1);
    hr_sinc_place place = {next, phase, phases - (float)phase};
    return place;
}

HR_INLINE float hr_map_level(hr_level_map map, float value) {
    return value * map.scale + map.offset;
}

/* One output, in plain C. `from` repeats the job's, so that a caller can make it a constant. */
HR_INLINE float hr_sinc_value(const hr_sinc_job *job, hr_dtype from, int64_t input,
                              hr_sinc_place place, int64_t channel) {
    int64_t first = input + (int64_t)place.next - job->filter.lobes;
    int begin = (int)HR_MAX(-first, 0);
    int end = (int)HR_CLAMP(job->in_length - first, 0, 2 * job->filter.lobes);
    float sum = 0;
    for (int tap = begin; tap < end; tap++) {
        const float *curve = job->filter.curve + tap * HR_SINC_PHASES + place.phase;
        float weight = curve[0] + (curve[1] - curve[0]) * place.fraction;
        float value = hr_load_float(job->in, from, (first + tap) * job->channels + channel);
        sum += hr_map_level(job->before, value) * weight;
    }
    return hr_map_level(job->after, sum);
}

HR_INLINE size_t hr_sinc_curve_bytes(const hr_sinc *filter) {
    return (size_t)(filter->taps * HR_SINC_PHASES + 1) * sizeof(float);
}

/* For a quality from 0 to 100. A filter of all zeros may be freed too. */
hr_status hr_sinc_make(float quality, hr_sinc *filter);
void hr_sinc_free(hr_sinc *filter);

#endif
