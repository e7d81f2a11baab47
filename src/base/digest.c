#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/cpu.h"

uint64_t hr_digest_reference(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t hr_digest(const void *bytes, size_t size, uint64_t seed) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX512) {
        return hr_digest_avx512(bytes, size, seed);
    }
    if (hr_cpu_features() & HR_CPU_AVX2) {
        return hr_digest_avx2(bytes, size, seed);
    }
#endif
    return hr_digest_reference(bytes, size, seed);
}
