/* XXH3, a 64-bit hash that runs at the speed of memory. */
#ifndef HR_BASE_DIGEST_H
#define HR_BASE_DIGEST_H

#include "base/common.h"

uint64_t hr_digest(const void *bytes, size_t size, uint64_t seed);

/* The same function, as built for any processor, for AVX2 and for AVX-512. */
uint64_t hr_digest_reference(const void *bytes, size_t size, uint64_t seed);
uint64_t hr_digest_avx2(const void *bytes, size_t size, uint64_t seed);
uint64_t hr_digest_avx512(const void *bytes, size_t size, uint64_t seed);

#endif
