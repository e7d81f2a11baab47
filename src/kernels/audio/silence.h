/* Finds the part of a signal between its leading and trailing silence.
 *
 * The energy at a position is the sum of squares over the window that ends there. It is kept as a
 * running sum in double precision, which is exact for 16-bit signals. */
#ifndef HR_KERNELS_AUDIO_SILENCE_H
#define HR_KERNELS_AUDIO_SILENCE_H

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_SILENCE_THREADS 1024
#define HR_SILENCE_CHUNK 64 /* positions that the CPU can pass over at once */

typedef struct hr_silence_job {
    const void *in;
    int32_t *begin, *length;
    hr_dtype dtype;
    int32_t count, window;
    double reference; /* an energy; 0 stands for the largest */
    double cutoff;    /* the share of it that is no longer silence */
} hr_silence_job;

typedef struct hr_silence_params {
    const hr_silence_job *jobs;
    hr_tiles tiles;
} hr_silence_params;

typedef struct hr_chunk_energy {
    double before; /* at the position before the chunk */
    double bound;  /* no position of the chunk has more */
} hr_chunk_energy;

HR_INLINE double hr_square_at(const void *in, hr_dtype dtype, int64_t position) {
    double value = position < 0 ? 0 : hr_load_double(in, dtype, position);
    return value * value;
}

/* How much more energy this position has than the one before. */
HR_INLINE double hr_energy_change(const hr_silence_job *job, hr_dtype dtype, int64_t position) {
    return hr_square_at(job->in, dtype, position) -
           hr_square_at(job->in, dtype, position - job->window);
}

/* From the first and last positions that are loud enough; last < first if there are none. */
HR_INLINE void hr_put_region(const hr_silence_job *job, int32_t first, int32_t last) {
    int32_t begin = last < first ? 0 : HR_MAX(first - (job->window - 1), 0);
    *job->begin = begin;
    *job->length = last < first ? 0 : last - begin + 1;
}

#endif
