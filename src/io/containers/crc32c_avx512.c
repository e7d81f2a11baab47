/* Carry-less multiplication folds each block onto the next, which leaves the checksum as it is. */
#include <immintrin.h>

#include "io/containers/crc32c.h"

#define VECTORS 4
#define BLOCK_BYTES (VECTORS * sizeof(__m512i))
#define XOR_OF_THREE 0x96

/* x^(2048 + 31) and x^(2048 - 33), modulo the polynomial and reflected. They move the two halves of
 * 128 bits on by a block. */
#define FIRST_HALF_FACTOR 0xDCB17AA4
#define SECOND_HALF_FACTOR 0xB9E02B86

static __m512i fold(__m512i earlier, const uint8_t *later) {
    __m512i factors = _mm512_broadcast_i32x4(_mm_set_epi64x(SECOND_HALF_FACTOR, FIRST_HALF_FACTOR));
    __m512i first_halves = _mm512_clmulepi64_epi128(earlier, factors, 0x00);
    __m512i second_halves = _mm512_clmulepi64_epi128(earlier, factors, 0x11);
    return _mm512_ternarylogic_epi64(first_halves, second_halves, _mm512_loadu_si512(later),
                                     XOR_OF_THREE);
}

uint32_t hr_crc32c_avx512(uint32_t state, const uint8_t *bytes, size_t size) {
    if (size < 2 * BLOCK_BYTES) {
        return hr_crc32c_avx2(state, bytes, size);
    }
    __m512i block[VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        block[i] = _mm512_loadu_si512(bytes + i * sizeof *block);
    }
    block[0] = _mm512_xor_si512(block[0], _mm512_maskz_set1_epi32(1, (int)state));

    size_t done = BLOCK_BYTES;
    for (; size - done >= BLOCK_BYTES; done += BLOCK_BYTES) {
        for (int i = 0; i < VECTORS; i++) {
            block[i] = fold(block[i], bytes + done + i * sizeof *block);
        }
    }
    state = hr_crc32c_avx2(0, (const uint8_t *)block, BLOCK_BYTES);
    return hr_crc32c_avx2(state, bytes + done, size - done);
}
