/* The CPU's audio routines, whose loops are compiled once for each instruction set. */
#ifndef HR_KERNELS_AUDIO_ROUTINES_H
#define HR_KERNELS_AUDIO_ROUTINES_H

#include "kernels/audio/decibels.h"
#include "kernels/audio/preemphasis.h"
#include "kernels/audio/projection.h"
#include "kernels/audio/silence.h"
#include "kernels/audio/sinc.h"
#include "kernels/audio/spectrum.h"

#define HR_AUDIO_VECTOR_BYTES 32 /* the most; scratch memory is aligned to it */

/* Makes one float from each `group` neighbouring values: their sum, times `scale`. */
typedef struct hr_mix_job {
    const void *in;
    float *out;
    int64_t count; /* of outputs */
    hr_dtype from;
    int32_t group;
    float scale;
} hr_mix_job;

typedef struct hr_audio_routines {
    /* scratch: 4 * fft->size vectors */
    void (*spectra)(const hr_spectrum_job *job, void *scratch);
    /* scratch: from.length + to.length vectors */
    void (*project)(const hr_projection_job *job, void *scratch);
    /* scratch: in_length + 2 * filter.taps floats */
    void (*resample)(const hr_sinc_job *job, float *scratch);
    /* chunks: one for each HR_SILENCE_CHUNK positions, rounded up */
    void (*find_nonsilence)(const hr_silence_job *job, hr_chunk_energy *chunks);
    void (*to_decibels)(const hr_decibels_job *job);
    void (*emphasize)(const hr_preemphasis_job *job);
    void (*mix)(const hr_mix_job *job);
} hr_audio_routines;

/* The first uses the vectors that every processor of its kind has: SSE2, or NEON. */
extern const hr_audio_routines hr_audio_baseline, hr_audio_avx2;

const hr_audio_routines *hr_audio_fastest(void);

#endif
