/* Decompresses LZ4 blocks, a warp to each. */
#ifndef HR_KERNELS_LZ4_H
#define HR_KERNELS_LZ4_H

#include "base/common.h"

#define HR_LZ4_THREADS 32

typedef struct hr_lz4_job {
    const uint8_t *in;
    uint8_t *out; /* what the block does not fill becomes zero */
    uint32_t in_size, out_size;
} hr_lz4_job;

typedef struct hr_lz4_params {
    const hr_lz4_job *jobs;
    uint8_t *failed; /* for each job: its block is damaged, or does not fit */
} hr_lz4_params;

#endif
