/* All the loops of hr_audio_routines. Those that the compiler vectorises are here. */
#ifndef HR_KERNELS_AUDIO_ROUTINES_LOOPS_H
#define HR_KERNELS_AUDIO_ROUTINES_LOOPS_H

#include "kernels/audio/projection_loops.h"
#include "kernels/audio/routines.h"
#include "kernels/audio/silence_loops.h"
#include "kernels/audio/sinc_loops.h"
#include "kernels/audio/spectrum_loops.h"

/* At least 0, and never NaN. */
static float largest_value(const float *values, int64_t count) {
    float partial[STRIP] = {0};
    int64_t done = 0;
    for (; done + STRIP <= count; done += STRIP) {
        for (int i = 0; i < STRIP; i++) {
            partial[i] = HR_MAX(values[done + i], partial[i]);
        }
    }
    float largest = 0;
    for (int i = 0; i < STRIP; i++) {
        largest = HR_MAX(partial[i], largest);
    }
    for (; done < count; done++) {
        largest = HR_MAX(values[done], largest);
    }
    return largest;
}

static void to_decibels(const hr_decibels_job *given) {
    hr_decibels_job job = *given;
    float reference = job.reference == 0 ? largest_value(job.in, job.count) : job.reference;
    float scale = hr_decibel_scale(reference);
    HR_INDEPENDENT_ITERATIONS
    for (int64_t i = 0; i < job.count; i++) {
        job.out[i] = hr_decibels(&job, scale, job.in[i]);
    }
}

HR_INLINE void emphasize_as(hr_preemphasis_job job, hr_dtype from, hr_dtype to) {
    if (job.count > 0) {
        hr_emphasize(&job, from, to, 0);
    }
    HR_INDEPENDENT_ITERATIONS
    for (int64_t i = 1; i < job.count; i++) {
        hr_emphasize(&job, from, to, i);
    }
}

static void emphasize(const hr_preemphasis_job *job) {
    if (job->from == HR_FLOAT32 && job->to == HR_FLOAT32) {
        emphasize_as(*job, HR_FLOAT32, HR_FLOAT32);
    } else if (job->from == HR_INT16 && job->to == HR_FLOAT32) {
        emphasize_as(*job, HR_INT16, HR_FLOAT32);
    } else {
        emphasize_as(*job, job->from, job->to);
    }
}

/* Decoders give no other types. hr_load_float() would take integers by way of doubles. */
HR_INLINE float load_decoded(const void *in, hr_dtype from, int64_t index) {
    if (from == HR_FLOAT32) {
        return ((const float *)in)[index];
    }
    return (float)(from == HR_INT16 ? ((const int16_t *)in)[index] : ((const int32_t *)in)[index]);
}

HR_INLINE void mix_as(hr_mix_job job, hr_dtype from, int group) {
    HR_INDEPENDENT_ITERATIONS
    for (int64_t i = 0; i < job.count; i++) {
        float sum = load_decoded(job.in, from, i * group);
        for (int member = 1; member < group; member++) {
            sum += load_decoded(job.in, from, i * group + member);
        }
        job.out[i] = sum * job.scale;
    }
}

HR_INLINE void mix_from(const hr_mix_job *job, hr_dtype from) {
    if (job->group == 1) {
        mix_as(*job, from, 1);
    } else if (job->group == 2) {
        mix_as(*job, from, 2);
    } else {
        mix_as(*job, from, job->group);
    }
}

static void mix(const hr_mix_job *job) {
    if (job->from == HR_INT16) {
        mix_from(job, HR_INT16);
    } else if (job->from == HR_INT32) {
        mix_from(job, HR_INT32);
    } else {
        mix_from(job, HR_FLOAT32);
    }
}

#define AUDIO_ROUTINES {spectra, project, resample, find_nonsilence, to_decibels, emphasize, mix}

#endif
