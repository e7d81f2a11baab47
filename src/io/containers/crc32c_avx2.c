#include <nmmintrin.h>

#define ADD_WORD _mm_crc32_u64
#define ADD_BYTE _mm_crc32_u8
#include "io/containers/crc32c_stripes.h"

uint32_t hr_crc32c_avx2(uint32_t state, const uint8_t *bytes, size_t size) {
    return sum_in_stripes(state, bytes, size);
}
