/* Integers as files hold them. */
#ifndef HR_CODECS_BYTES_H
#define HR_CODECS_BYTES_H

#include "base/common.h"

/* `count` is at most 4. */
HR_INLINE uint32_t hr_big_endian(const uint8_t *bytes, int count) {
    uint32_t value = 0;
    for (int i = 0; i < count; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

HR_INLINE uint32_t hr_little_endian(const uint8_t *bytes, int count) {
    uint32_t value = 0;
    for (int i = count - 1; i >= 0; i--) {
        value = value << 8 | bytes[i];
    }
    return value;
}

/* Number `index` of a row of packed values of up to 32 bits, each with its high bit first. */
HR_INLINE uint32_t hr_packed_value(const uint8_t *row, int64_t index, int bits) {
    int64_t end = (index + 1) * bits;
    uint64_t window = 0;
    for (int64_t byte = index * bits / 8; byte < HR_DIVIDE_UP(end, 8); byte++) {
        window = window << 8 | row[byte];
    }
    return (uint32_t)(window >> (HR_ROUND_UP(end, 8) - end) & ((1ULL << bits) - 1));
}

#endif
