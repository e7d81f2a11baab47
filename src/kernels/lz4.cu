/* All lanes parse the same bytes, so they never diverge, and they share the copying. */
#include "device/kernel.cuh"

#include "kernels/lz4.h"

#define LENGTH_BITS 4
#define LONG_LENGTH 15
#define MIN_MATCH 4
#define OFFSET_BYTES 2

/* Adds the bytes that continue a long length. If they run out, no output has room for it. */
HR_DEVICE uint64_t read_length(const hr_lz4_job &job, uint32_t &read, uint32_t nibble) {
    uint64_t length = nibble;
    for (bool continues = nibble == LONG_LENGTH; continues; read++) {
        if (read == job.in_size) {
            return UINT32_MAX;
        }
        length += job.in[read];
        continues = job.in[read] == UINT8_MAX;
    }
    return length;
}

/* A match that overlaps itself repeats the bytes before it, so it never reads its own output. */
HR_DEVICE void copy_match(uint8_t *out, uint32_t offset, uint32_t length) {
    const uint8_t *source = out - offset;
    __syncwarp();
    for (uint32_t i = threadIdx.x; i < length; i += HR_WARP_SIZE) {
        out[i] = source[i < offset ? i : i % offset];
    }
}

/* A block is a series of literals and matches, and ends with literals. */
HR_DEVICE bool inflate(const hr_lz4_job &job, uint32_t &written) {
    uint32_t read = 0;
    while (read < job.in_size) {
        uint32_t token = job.in[read++];
        uint64_t literals = read_length(job, read, token >> LENGTH_BITS);
        if (literals > job.in_size - read || literals > job.out_size - written) {
            return false;
        }
        for (uint32_t i = threadIdx.x; i < literals; i += HR_WARP_SIZE) {
            job.out[written + i] = job.in[read + i];
        }
        read += (uint32_t)literals;
        written += (uint32_t)literals;
        if (job.in_size - read < OFFSET_BYTES) {
            return read == job.in_size;
        }
        uint32_t offset = job.in[read] | job.in[read + 1] << 8;
        read += OFFSET_BYTES;
        uint64_t length = read_length(job, read, token & LONG_LENGTH) + MIN_MATCH;
        if (offset == 0 || offset > written || length > job.out_size - written) {
            return false;
        }
        copy_match(job.out + written, offset, (uint32_t)length);
        written += (uint32_t)length;
    }
    return job.in_size == 0 && job.out_size == 0;
}

HR_KERNEL(lz4, HR_LZ4_THREADS, hr_lz4_params) {
    hr_lz4_job job = params.jobs[blockIdx.x];
    uint32_t written = 0;
    bool is_sound = inflate(job, written);
    for (uint32_t i = written + threadIdx.x; is_sound && i < job.out_size; i += HR_WARP_SIZE) {
        job.out[i] = 0;
    }
    if (threadIdx.x == 0) {
        params.failed[blockIdx.x] = !is_sound;
    }
}
