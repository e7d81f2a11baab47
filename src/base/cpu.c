#include "base/cpu.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static unsigned features;

static void detect_features(void) {
#if defined(__x86_64__)
    /* Every processor with these two has F16C, which older compilers cannot ask about. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        features |= HR_CPU_AVX2;
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("vpclmulqdq")) {
            features |= HR_CPU_AVX512;
        }
    }
#elif defined(__aarch64__)
    features |= HR_CPU_NEON;
#endif
    const char *mask = getenv("HEADRACE_CPU_MASK");
    if (mask) {
        features &= (unsigned)strtoul(mask, NULL, 0);
    }
}

unsigned hr_cpu_features(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect_features);
    return features;
}

int hr_cpu_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
