/* The kernel's side of a job list. */
#ifndef HR_DEVICE_JOBS_CUH
#define HR_DEVICE_JOBS_CUH

#include "device/kernel.cuh"

/* Copies a job to shared memory, where it takes no registers and may be indexed at run time.
 * All threads of the block must call it. */
template <typename Job> HR_DEVICE void hr_share_job(Job *shared, const Job *job) {
    static_assert(alignof(Job) % sizeof(uint32_t) == 0, "jobs are copied by the word");
    for (uint32_t word = threadIdx.x; word < sizeof(Job) / sizeof(uint32_t); word += blockDim.x) {
        ((uint32_t *)shared)[word] = ((const uint32_t *)job)[word];
    }
    __syncthreads();
}

#endif
