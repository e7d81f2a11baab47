/* SHA-256 (FIPS 180-4), for signing requests. libcurl keeps its own to itself. */
#ifndef HR_IO_REMOTE_SHA256_H
#define HR_IO_REMOTE_SHA256_H

#include "base/common.h"

#define HR_SHA256_BLOCK_BYTES 64

typedef struct hr_sha256 {
    uint8_t bytes[32];
} hr_sha256;

/* Of the first bytes, followed by the second. */
hr_sha256 hr_sha256_of(const void *first, size_t first_size, const void *second, size_t size);

#endif
