/* The host makes the words for a strip of draws, and then the draws. With the kind and the type as
 * constants, the common loops are vectorised; each instruction set compiles its own copy. */
#ifndef HR_KERNELS_RANDOM_DRAW_STRIP_H
#define HR_KERNELS_RANDOM_DRAW_STRIP_H

#include "kernels/random/draw.h"

#define HR_DRAW_STRIP 1024

/* Makes a strip's words with Philox, and calls hr_draw_strip(). */
void hr_draw_strip_avx2(const hr_draw_job *job, int64_t begin, int count, uint32_t *words);

/* Makes any draws, one at a time. */
void hr_draw_each(const hr_draw_job *job, int64_t begin, int count, const uint32_t *words);

/* The job is a copy, which the stores cannot change. For salt and pepper, the output starts as a
 * copy of the input. */
HR_INLINE void hr_draw_strip_as(hr_draw_job job, hr_draw_kind kind, hr_dtype dtype, int64_t begin,
                                int count, const uint32_t *restrict words) {
    for (int i = 0; i < count; i++) {
        if (kind != HR_DRAW_SALT_AND_PEPPER || words[i] < job.speckles.changed) {
            hr_draw_element(&job, kind, dtype, begin + i, words[i]);
        }
    }
}

#define HR_DRAW_LOOP(loop_kind, loop_dtype)                                                        \
    if (job->kind == (loop_kind) && job->dtype == (loop_dtype)) {                                  \
        hr_draw_strip_as(*job, loop_kind, loop_dtype, begin, count, words);                        \
        return;                                                                                    \
    }

/* `words` has random bits for `count` draws, rounded up to a whole block. */
HR_INLINE void hr_draw_strip(const hr_draw_job *job, int64_t begin, int count, uint32_t *words) {
    if (hr_draw_takes_normals(job->kind)) {
        for (int pair = 0; pair < HR_DIVIDE_UP(count, 2); pair++) {
            hr_words_to_normals(&words[2 * pair]);
        }
    }
    HR_COMMON_DRAWS(HR_DRAW_LOOP)
    hr_draw_each(job, begin, count, words);
}

#endif
