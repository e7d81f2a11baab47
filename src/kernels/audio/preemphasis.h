/* Subtracts from each element a share of the one before it. */
#ifndef HR_KERNELS_AUDIO_PREEMPHASIS_H
#define HR_KERNELS_AUDIO_PREEMPHASIS_H

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_PREEMPHASIS_THREADS 256
#define HR_PREEMPHASIS_TILE 2048
#define HR_ZERO_BORDER (-1)

typedef struct hr_preemphasis_job {
    const void *in;
    void *out;
    int64_t count;
    hr_dtype from, to;
    float share;
    int32_t border; /* the element that stands before the first, or HR_ZERO_BORDER */
} hr_preemphasis_job;

typedef struct hr_preemphasis_params {
    const hr_preemphasis_job *jobs;
    hr_tiles tiles;
} hr_preemphasis_params;

/* `from` and `to` repeat the job's, so that a caller can make them constants. */
HR_INLINE void hr_emphasize(const hr_preemphasis_job *job, hr_dtype from, hr_dtype to,
                            int64_t index) {
    int64_t before = index > 0 ? index - 1 : job->border;
    if (from == HR_FLOAT64 || to == HR_FLOAT64) {
        double earlier = before < 0 ? 0 : hr_load_double(job->in, from, before);
        double value = hr_load_double(job->in, from, index);
        hr_store_double(job->out, to, index, value - job->share * earlier);
    } else {
        float earlier = before < 0 ? 0 : hr_load_float(job->in, from, before);
        float value = hr_load_float(job->in, from, index);
        hr_store_float(job->out, to, index, value - job->share * earlier);
    }
}

#endif
