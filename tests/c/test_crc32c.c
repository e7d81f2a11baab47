#include "base/cpu.h"
#include "base/random.h"
#include "check.h"
#include "io/containers/crc32c.h"

int main(void) {
    CHECK(hr_crc32c((const uint8_t *)"123456789", 9) == 0xE3069283U);

    static uint8_t bytes[7 * HR_CRC32C_STRIPE];
    hr_rng rng = hr_rng_at(1, 0);
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)hr_rng_u32(&rng);
    }
    for (size_t size = 0; size <= sizeof bytes; size++) {
        const uint8_t *start = bytes + sizeof bytes - size;
        uint32_t expected = hr_crc32c_reference(UINT32_MAX, start, size);
        CHECK(hr_crc32c(start, size) == ~expected);
#if defined(__x86_64__)
        if (hr_cpu_features() & HR_CPU_AVX2) { /* which AVX-512 would keep from long inputs */
            CHECK(hr_crc32c_avx2(UINT32_MAX, start, size) == expected);
        }
#endif
    }
    return 0;
}
