/* Resampling with the taps in lanes, one channel at a time. */
#ifndef HR_KERNELS_AUDIO_SINC_LOOPS_H
#define HR_KERNELS_AUDIO_SINC_LOOPS_H

#include "kernels/audio/lanes.h"
#include "kernels/audio/sinc.h"

#define DEFAULT_TAPS 32

HR_INLINE void load_channel_as(hr_sinc_job job, hr_dtype from, int64_t channels, int64_t channel,
                               float *signal) {
    HR_INDEPENDENT_ITERATIONS
    for (int64_t i = 0; i < job.in_length; i++) {
        signal[i] = hr_map_level(job.before, hr_load_float(job.in, from, i * channels + channel));
    }
}

static void load_channel(const hr_sinc_job *job, int64_t channel, float *signal) {
    if (job->from == HR_FLOAT32 && job->channels == 1) {
        load_channel_as(*job, HR_FLOAT32, 1, 0, signal);
    } else if (job->from == HR_INT16 && job->channels == 1) {
        load_channel_as(*job, HR_INT16, 1, 0, signal);
    } else {
        load_channel_as(*job, job->from, job->channels, channel, signal);
    }
}

/* The lanes add up to the output. */
HR_INLINE lanes weigh_taps(const float *signal, const float *row, float fraction, int taps) {
    lanes sum = {0};
    for (int tap = 0; tap < taps; tap += LANES) {
        lanes weights = load_lanes(row + tap) + load_lanes(row + taps + tap) * fraction;
        lanes product = load_lanes(signal + tap) * weights;
        sum = tap == 0 ? product : sum + product;
    }
    return sum;
}

typedef struct run_places {
    float next[HR_SINC_RUN];
    int32_t row[HR_SINC_RUN]; /* where it starts among the filter's rows */
    float fraction[HR_SINC_RUN];
} run_places;

/* Gives the input that the places count from. */
HR_INLINE int64_t place_run(const hr_sinc_job *job, int taps, int64_t run, run_places *places) {
    int64_t input;
    float offset = hr_sinc_run_start(job, run, &input);
    for (int i = 0; i < HR_SINC_RUN; i++) {
        places->next[i] = offset;
        offset += (float)job->step;
    }
    for (int i = 0; i < HR_SINC_RUN; i++) {
        hr_sinc_place place = hr_sinc_place_at(places->next[i]);
        places->next[i] = place.next;
        places->row[i] = place.phase * 2 * taps;
        places->fraction[i] = place.fraction;
    }
    return input;
}

/* `signal` has `taps` zeros on each side. `values` is filled up to a whole vector. */
HR_INLINE void resample_run(hr_sinc_job job, int taps, const float *signal, int64_t run, int count,
                            float *values) {
    run_places places;
    int64_t start = place_run(&job, taps, run, &places) - job.filter.lobes;
    for (int first = 0; first < count; first += LANES) {
        lanes products[LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            int i = first + lane;
            const float *under = signal + HR_MIN(start + (int64_t)places.next[i], job.in_length);
            products[lane] =
                weigh_taps(under, job.filter.rows + places.row[i], places.fraction[i], taps);
        }
        lanes terms[LANES];
        transpose_lanes(products, terms);
        lanes sums = terms[0];
        for (int term = 1; term < LANES; term++) {
            sums += terms[term];
        }
        store_lanes(values + first, sums * job.after.scale + job.after.offset);
    }
}

static void store_run(const hr_sinc_job *job, int64_t channel, int64_t run, int count,
                      const float *values) {
    if (job->to == HR_FLOAT32 && job->channels == 1) {
        memcpy((float *)job->out + run, values, count * sizeof *values);
        return;
    }
    for (int i = 0; i < count; i++) {
        hr_store_float(job->out, job->to, (run + i) * job->channels + channel, values[i]);
    }
}

static void resample(const hr_sinc_job *job, float *scratch) {
    int taps = job->filter.taps;
    float *signal = scratch + taps;
    memset(scratch, 0, taps * sizeof *scratch);
    memset(signal + job->in_length, 0, taps * sizeof *scratch);
    for (int64_t channel = 0; channel < job->channels; channel++) {
        load_channel(job, channel, signal);
        for (int64_t run = 0; run < job->out_length; run += HR_SINC_RUN) {
            int count = (int)HR_MIN(HR_SINC_RUN, job->out_length - run);
            float values[HR_SINC_RUN];
            if (taps == DEFAULT_TAPS) {
                resample_run(*job, DEFAULT_TAPS, signal, run, count, values);
            } else {
                resample_run(*job, taps, signal, run, count, values);
            }
            store_run(job, channel, run, count, values);
        }
    }
}

#endif
