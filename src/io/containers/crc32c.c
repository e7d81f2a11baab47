#include "io/containers/crc32c.h"

#include <pthread.h>
#include <sys/auxv.h>

#include "base/cpu.h"

#define REFLECTED_POLYNOMIAL 0x82F63B78U
#define BYTE_VALUES 256
#define STATE_BYTES 4

static uint32_t after_byte[BYTE_VALUES];
/* What each byte of the register becomes over a stripe of zeros. */
static uint32_t after_stripe[STATE_BYTES][BYTE_VALUES];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static uint32_t add_byte(uint32_t state, uint8_t byte) {
    return after_byte[(uint8_t)state ^ byte] ^ state >> 8;
}

static void fill_tables(void) {
    for (uint32_t byte = 0; byte < BYTE_VALUES; byte++) {
        uint32_t state = byte;
        for (int bit = 0; bit < 8; bit++) {
            state = state >> 1 ^ (state & 1 ? REFLECTED_POLYNOMIAL : 0);
        }
        after_byte[byte] = state;
    }
    for (int bit = 0; bit < 8 * STATE_BYTES; bit++) {
        uint32_t state = 1U << bit;
        for (size_t i = 0; i < HR_CRC32C_STRIPE; i++) {
            state = add_byte(state, 0);
        }
        for (int byte = 0; byte < BYTE_VALUES; byte++) {
            after_stripe[bit / 8][byte] ^= byte >> bit % 8 & 1 ? state : 0;
        }
    }
}

static uint32_t pass_stripe(uint32_t state) {
    uint32_t result = 0;
    for (int i = 0; i < STATE_BYTES; i++) {
        result ^= after_stripe[i][(uint8_t)(state >> 8 * i)];
    }
    return result;
}

uint32_t hr_crc32c_join(uint32_t first, uint32_t second, uint32_t third) {
    pthread_once(&tables_once, fill_tables);
    return pass_stripe(pass_stripe(first) ^ second) ^ third;
}

uint32_t hr_crc32c_reference(uint32_t state, const uint8_t *bytes, size_t size) {
    pthread_once(&tables_once, fill_tables);
    for (size_t i = 0; i < size; i++) {
        state = add_byte(state, bytes[i]);
    }
    return state;
}

uint32_t hr_crc32c(const uint8_t *bytes, size_t size) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX512) {
        return ~hr_crc32c_avx512(UINT32_MAX, bytes, size);
    }
    if (hr_cpu_features() & HR_CPU_AVX2) {
        return ~hr_crc32c_avx2(UINT32_MAX, bytes, size);
    }
#elif defined(__aarch64__)
    if (hr_cpu_features() & HR_CPU_NEON && getauxval(AT_HWCAP) & HWCAP_CRC32) {
        return ~hr_crc32c_neon(UINT32_MAX, bytes, size);
    }
#endif
    return ~hr_crc32c_reference(UINT32_MAX, bytes, size);
}
