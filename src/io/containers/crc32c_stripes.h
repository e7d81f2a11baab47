/* The loop of the fast CRC-32C. Its includer defines ADD_WORD and ADD_BYTE, the instructions. */
#ifndef HR_IO_CONTAINERS_CRC32C_STRIPES_H
#define HR_IO_CONTAINERS_CRC32C_STRIPES_H

#include "io/containers/crc32c.h"
#include "io/containers/scanner.h"

static inline uint32_t sum_in_stripes(uint32_t state, const uint8_t *bytes, size_t size) {
    const size_t stripe = HR_CRC32C_STRIPE;
    const size_t word = sizeof(uint64_t);
    for (; size >= 3 * stripe; size -= 3 * stripe, bytes += 3 * stripe) {
        uint64_t first = state;
        uint64_t second = 0;
        uint64_t third = 0;
        for (size_t i = 0; i < stripe; i += word) {
            first = ADD_WORD(first, hr_load_u64(bytes + i));
            second = ADD_WORD(second, hr_load_u64(bytes + stripe + i));
            third = ADD_WORD(third, hr_load_u64(bytes + 2 * stripe + i));
        }
        state = hr_crc32c_join((uint32_t)first, (uint32_t)second, (uint32_t)third);
    }
    for (; size >= word; size -= word, bytes += word) {
        state = (uint32_t)ADD_WORD(state, hr_load_u64(bytes));
    }
    for (; size > 0; size--, bytes++) {
        state = ADD_BYTE(state, *bytes);
    }
    return state;
}

#endif
