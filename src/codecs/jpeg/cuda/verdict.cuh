/* Kernels give an image up when they meet damage, and later kernels then decode none of it. */
#ifndef HR_CODECS_JPEG_CUDA_VERDICT_CUH
#define HR_CODECS_JPEG_CUDA_VERDICT_CUH

#include "device/kernel.cuh"

#include "codecs/jpeg/cuda/job.h"

HR_DEVICE void decline(const hr_jpeg_gpu_job *job) {
    atomicOr(&job->outcome->flags, (uint32_t)HR_JPEG_DECLINED);
}

/* In a kernel that may itself decline, the threads of a block can get different answers. */
HR_DEVICE bool is_declined(const hr_jpeg_gpu_job *job) {
    return (job->outcome->flags & HR_JPEG_DECLINED) != 0;
}

#endif
