#include <arm_acle.h>

#define ADD_WORD __crc32cd
#define ADD_BYTE __crc32cb
#include "io/containers/crc32c_stripes.h"

uint32_t hr_crc32c_neon(uint32_t state, const uint8_t *bytes, size_t size) {
    return sum_in_stripes(state, bytes, size);
}
