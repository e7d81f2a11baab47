/* The spectra of many frames of one array: windowing, transform and power in one step. */
#ifndef HR_KERNELS_AUDIO_SPECTRUM_H
#define HR_KERNELS_AUDIO_SPECTRUM_H

#include "device/tiles.h"
#include "kernels/audio/fft.h"
#include "kernels/audio/lines.h"

#define HR_SPECTRUM_THREADS 256
#define HR_SPECTRUM_SHARED_POINTS 2048 /* in each of a block's two buffers */

typedef struct hr_spectrum_job {
    const float *in;
    float *out;
    const hr_fft *fft;
    const float *window; /* or NULL */
    int64_t in_count;    /* of elements */
    hr_lines frames;     /* as lines of `in`, whose length is the step between them */
    int64_t margin;      /* how far before `in` the first frame starts */
    hr_lines spectra;    /* as lines of `out` */
    int32_t frame_length;
    bool reflects;   /* outside `in`; otherwise zeros lie there */
    bool takes_root; /* for magnitudes, in place of powers */

    /* For the GPU. */
    int32_t block_frames; /* a power of two */
    int32_t blocks;
    hr_complex *buffers; /* two for each block, if the transform is too large for shared memory */
} hr_spectrum_job;

typedef struct hr_spectrum_params {
    const hr_spectrum_job *jobs;
    hr_tiles tiles;
} hr_spectrum_params;

/* Value `index`, before windowing, of the frame that begins at element `start`. */
HR_INLINE float hr_frame_value(const hr_spectrum_job *job, int64_t start, int index) {
    int64_t position = start + index * job->frames.stride;
    if (position < 0 || position >= job->in_count) {
        if (!job->reflects) {
            return 0;
        }
        int64_t period = HR_MAX(2 * (job->in_count - 1), 1);
        position = (position < 0 ? -position : position) % period;
        position = position < job->in_count ? position : period - position;
    }
    return job->in[position];
}

HR_INLINE int64_t hr_frame_start(const hr_spectrum_job *job, int64_t frame) {
    return hr_line_start(job->frames, frame) - job->margin;
}

/* One frame at a time, in `scratch` for 2 * fft->size complex values. */
void hr_spectra_reference(const hr_spectrum_job *job, void *scratch);

#endif
