#include "base/cpu.h"
#include "codecs/jpeg/round_trip_loops.h"

#define BEST_QUALITY 100
#define STANDARD_QUALITY 50

/* Tables K.1 and K.2 of ITU-T T.81. */
/* clang-format off */
static const uint8_t standard_steps[2][HR_JPEG_BLOCK_VALUES] = {
    {16, 11, 10, 16,  24,  40,  51,  61,
     12, 12, 14, 19,  26,  58,  60,  55,
     14, 13, 16, 24,  40,  57,  69,  56,
     14, 17, 22, 29,  51,  87,  80,  62,
     18, 22, 37, 56,  68, 109, 103,  77,
     24, 35, 55, 64,  81, 104, 113,  92,
     49, 64, 78, 87, 103, 121, 120, 101,
     72, 92, 95, 98, 112, 100, 103,  99},
    {17, 18, 24, 47, 99, 99, 99, 99,
     18, 21, 26, 66, 99, 99, 99, 99,
     24, 26, 56, 99, 99, 99, 99, 99,
     47, 66, 99, 99, 99, 99, 99, 99,
     99, 99, 99, 99, 99, 99, 99, 99,
     99, 99, 99, 99, 99, 99, 99, 99,
     99, 99, 99, 99, 99, 99, 99, 99,
     99, 99, 99, 99, 99, 99, 99, 99},
};
/* clang-format on */

void hr_trip_set_quality(hr_trip_job *job, int64_t quality) {
    int clamped = (int)HR_CLAMP(quality, 1, BEST_QUALITY);
    int percent = clamped < STANDARD_QUALITY ? 100 * STANDARD_QUALITY / clamped
                                             : 2 * (BEST_QUALITY - clamped);
    for (int table = 0; table < HR_COUNT(standard_steps); table++) {
        for (int i = 0; i < HR_JPEG_BLOCK_VALUES; i++) {
            int step = (standard_steps[table][i] * percent + 50) / 100;
            job->steps[table][i] = (uint8_t)HR_CLAMP(step, 1, UINT8_MAX);
        }
    }
}

size_t hr_trip_scratch_size(const hr_trip_job *job) {
    return HR_TRIP_SCRATCH_ROWS * hr_trip_stride(job, 0);
}

void hr_trip_run(const hr_trip_job *job, uint8_t *scratch) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_trip_avx2(job, scratch);
        return;
    }
#endif
    hr_trip_reference(job, scratch);
}
