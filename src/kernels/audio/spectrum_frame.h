/* The spectrum of one frame, as the GPU and the plain C form compute it. */
#ifndef HR_KERNELS_AUDIO_SPECTRUM_FRAME_H
#define HR_KERNELS_AUDIO_SPECTRUM_FRAME_H

#include <math.h>

#include "kernels/audio/fft_steps.h"
#include "kernels/audio/spectrum.h"

FFT_INLINE float windowed_value(const hr_spectrum_job *job, int64_t start, int index) {
    if (index >= job->frame_length) {
        return 0;
    }
    float value = hr_frame_value(job, start, index);
    return job->window ? value * job->window[index] : value;
}

/* A team whose frame is past the last takes part in the barriers, and writes nothing. */
FFT_INLINE void spectrum_of_frame(const hr_spectrum_job *job, int64_t frame, fft_buffers buffers,
                                  fft_team team) {
    const hr_fft *fft = job->fft;
    int64_t start = hr_frame_start(job, HR_MIN(frame, job->frames.count - 1));
    bool in_pairs = fft->points != fft->length;
    for (int i = team.member; i < fft->points; i += team.size) {
        float first = windowed_value(job, start, in_pairs ? 2 * i : i);
        float second = in_pairs ? windowed_value(job, start, 2 * i + 1) : 0;
        buffers.now[i * team.stride] = fft_point_of(first, second);
    }
    buffers = fft_transform(fft, buffers, team);
    if (frame >= job->frames.count) {
        return;
    }
    float *out = job->out + hr_line_start(job->spectra, frame);
    for (int bin = team.member; bin <= fft->points / 2; bin += team.size) {
        float power;
        float mirror;
        fft_powers(fft, buffers.now, team.stride, bin, &power, &mirror);
        out[fft_mirror_bin(fft, bin) * job->spectra.stride] =
            job->takes_root ? sqrtf(mirror) : mirror;
        out[bin * job->spectra.stride] = job->takes_root ? sqrtf(power) : power;
    }
}

#endif
