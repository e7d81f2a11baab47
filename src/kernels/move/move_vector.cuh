/* Vectors at any address, of which only the bytes from `begin` up to `end` matter. */
#ifndef HR_KERNELS_MOVE_MOVE_VECTOR_CUH
#define HR_KERNELS_MOVE_MOVE_VECTOR_CUH

#include "device/kernel.cuh"
#include "kernels/move/move_job.h"

#define HR_MOVE_WORD ((int)sizeof(uint32_t))

/* The aligned vectors that hold the bytes. Until they are aligned, nothing waits for memory. */
struct hr_fetched_vector {
    uint4 low, high;
    int offset;
};

HR_DEVICE hr_fetched_vector hr_fetch_vector(const char *address, int begin, int end) {
    int offset = (int)((uintptr_t)address % HR_MOVE_VECTOR);
    const uint4 *aligned = (const uint4 *)(address - offset);
    uint4 nothing = make_uint4(0, 0, 0, 0);
    uint4 low = begin < end && offset + begin < HR_MOVE_VECTOR ? __ldg(aligned) : nothing;
    uint4 high = begin < end && offset + end > HR_MOVE_VECTOR ? __ldg(aligned + 1) : nothing;
    return {low, high, offset};
}

HR_DEVICE uint4 hr_align_vector(hr_fetched_vector fetched) {
    uint4 low = fetched.low;
    uint4 high = fetched.high;
    if (fetched.offset & 2 * HR_MOVE_WORD) {
        low = make_uint4(low.z, low.w, high.x, high.y);
        high = make_uint4(high.z, high.w, 0, 0);
    }
    if (fetched.offset & HR_MOVE_WORD) {
        low = make_uint4(low.y, low.z, low.w, high.x);
        high.x = high.y;
    }
    int bits = fetched.offset % HR_MOVE_WORD * 8;
    return make_uint4(__funnelshift_r(low.x, low.y, bits), __funnelshift_r(low.y, low.z, bits),
                      __funnelshift_r(low.z, low.w, bits), __funnelshift_r(low.w, high.x, bits));
}

HR_DEVICE uint4 hr_repeat_pattern(uint64_t pattern) {
    uint32_t low = (uint32_t)pattern;
    uint32_t high = (uint32_t)(pattern >> 32);
    return make_uint4(low, high, low, high);
}

/* The other bytes are left alone: they may be another thread's. */
HR_DEVICE void hr_store_vector(char *aligned, uint4 vector, int begin, int end) {
    if (end - begin == HR_MOVE_VECTOR) {
        *(uint4 *)aligned = vector;
        return;
    }
    uint32_t words[] = {vector.x, vector.y, vector.z, vector.w};
#pragma unroll
    for (int byte = 0; byte < HR_MOVE_VECTOR; byte++) {
        if (byte >= begin && byte < end) {
            aligned[byte] = (char)(words[byte / HR_MOVE_WORD] >> byte % HR_MOVE_WORD * 8);
        }
    }
}

#endif
