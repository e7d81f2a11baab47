#include "base/cpu.h"
#include "kernels/random/draw_strip.h"

enum {
    LEAST_FOR_STRIPS = 16,
};

void hr_draw_each(const hr_draw_job *job, int64_t begin, int count, const uint32_t *words) {
    for (int i = 0; i < count; i++) {
        hr_draw_element(job, job->kind, job->dtype, begin + i, words[i]);
    }
}

void hr_draw_run_reference(const hr_draw_job *job) {
    for (int64_t begin = 0; begin < job->count; begin += HR_PHILOX_WORDS) {
        uint32_t words[HR_PHILOX_WORDS];
        hr_draw_words(job, begin / HR_PHILOX_WORDS, words);
        hr_draw_each(job, begin, (int)HR_MIN(HR_PHILOX_WORDS, job->count - begin), words);
    }
}

static void draw_strip(const hr_draw_job *job, int64_t begin, int count, uint32_t *words) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_draw_strip_avx2(job, begin, count, words);
        return;
    }
#endif
    for (int block = 0; block < HR_DIVIDE_UP(count, HR_PHILOX_WORDS); block++) {
        hr_philox(job->key, job->position, begin / HR_PHILOX_WORDS + block,
                  &words[block * HR_PHILOX_WORDS]);
    }
    hr_draw_strip(job, begin, count, words);
}

void hr_draw_run(const hr_draw_job *job) {
    if (job->count < LEAST_FOR_STRIPS) {
        hr_draw_run_reference(job);
        return;
    }
    if (job->kind == HR_DRAW_SALT_AND_PEPPER) {
        size_t size = job->count * job->speckles.channels * hr_dtype_size(job->dtype);
        memcpy(job->out, job->in, size);
    }
    uint32_t words[HR_DRAW_STRIP] = {0};
    for (int64_t begin = 0; begin < job->count; begin += HR_DRAW_STRIP) {
        draw_strip(job, begin, (int)HR_MIN(HR_DRAW_STRIP, job->count - begin), words);
    }
}
