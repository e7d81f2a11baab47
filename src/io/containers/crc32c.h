/* CRC-32C, with Castagnoli's polynomial. */
#ifndef HR_IO_CONTAINERS_CRC32C_H
#define HR_IO_CONTAINERS_CRC32C_H

#include "base/common.h"

uint32_t hr_crc32c(const uint8_t *bytes, size_t size);

/* These take and give the register, which is the checksum's complement. */
uint32_t hr_crc32c_reference(uint32_t state, const uint8_t *bytes, size_t size);
uint32_t hr_crc32c_avx2(uint32_t state, const uint8_t *bytes, size_t size);
uint32_t hr_crc32c_avx512(uint32_t state, const uint8_t *bytes, size_t size);
uint32_t hr_crc32c_neon(uint32_t state, const uint8_t *bytes, size_t size);

/* The processors' instruction takes three cycles, so three stripes are summed side by side. */
#define HR_CRC32C_STRIPE ((size_t)1024)

/* The register after the three stripes, of which the later two were begun at zero. */
uint32_t hr_crc32c_join(uint32_t first, uint32_t second, uint32_t third);

#endif
