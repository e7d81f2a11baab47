/* Spectra with a frame in each lane. */
#ifndef HR_KERNELS_AUDIO_SPECTRUM_LOOPS_H
#define HR_KERNELS_AUDIO_SPECTRUM_LOOPS_H

#include <math.h>

#include "kernels/audio/lanes.h"
#include "kernels/audio/spectrum.h"

#define FFT_REAL lanes
#include "kernels/audio/fft_steps.h"

static void load_frames(const hr_spectrum_job *job, int64_t first, lanes *values) {
    int64_t start = hr_frame_start(job, first);
    int64_t end = hr_frame_start(job, first + LANES - 1) + job->frame_length;
    if (job->frames.stride == 1 && start >= 0 && end <= job->in_count) {
        load_rows(job->in + start, job->frames.length, job->frame_length, values);
        return;
    }
    memset(values, 0, job->frame_length * sizeof *values);
    for (int lane = 0; lane < LANES && first + lane < job->frames.count; lane++) {
        start = hr_frame_start(job, first + lane);
        for (int i = 0; i < job->frame_length; i++) {
            values[i][lane] = hr_frame_value(job, start, i);
        }
    }
}

/* Windows the values and pads them with zeros. An odd length leaves each point one value. */
static void make_points(const hr_spectrum_job *job, const lanes *values, lanes *parts) {
    const hr_fft *fft = job->fft;
    int spacing = fft->points == fft->length ? 2 : 1;
    int filled = spacing == 1 ? job->frame_length : 0;
    memset(parts + filled, 0, (2 * fft->points - filled) * sizeof *parts);
    const float *window = job->window;
    for (int i = 0, count = job->frame_length; i < count; i++) {
        parts[i * spacing] = window ? values[i] * window[i] : values[i];
    }
}

static void take_roots(float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = sqrtf(values[i]);
    }
}

static void spectra(const hr_spectrum_job *job, void *scratch) {
    const hr_fft *fft = job->fft;
    for (int64_t first = 0; first < job->frames.count; first += LANES) {
        fft_buffers buffers = {scratch, (fft_point *)scratch + fft->size};
        load_frames(job, first, (lanes *)buffers.spare);
        make_points(job, (lanes *)buffers.spare, (lanes *)buffers.now);
        buffers = fft_transform(fft, buffers, (fft_team){.size = 1, .stride = 1});

        lanes *powers = (lanes *)buffers.spare;
        for (int bin = 0; bin <= fft->points / 2; bin++) {
            fft_powers(fft, buffers.now, 1, bin, &powers[bin], &powers[fft_mirror_bin(fft, bin)]);
        }
        if (job->takes_root) {
            take_roots((float *)powers, job->spectra.length * LANES);
        }
        store_lines(powers, job->spectra, first, job->out);
    }
}

#endif
