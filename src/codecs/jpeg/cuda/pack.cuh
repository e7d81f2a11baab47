/* Four samples in a word, the first lowest. */
#ifndef HR_CODECS_JPEG_CUDA_PACK_CUH
#define HR_CODECS_JPEG_CUDA_PACK_CUH

#include "device/kernel.cuh"

#include "codecs/jpeg/arithmetic.h"

HR_DEVICE uint32_t pack_saturated(int32_t first, int32_t second, int32_t third, int32_t fourth) {
#ifdef __CUDA_ARCH__
    uint32_t upper;
    uint32_t packed;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(upper) : "r"(fourth), "r"(third));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"
        : "=r"(packed)
        : "r"(second), "r"(first), "r"(upper));
    return packed;
#else
    return hr_jpeg_saturate(first) | hr_jpeg_saturate(second) << 8 | hr_jpeg_saturate(third) << 16 |
           (uint32_t)hr_jpeg_saturate(fourth) << 24;
#endif
}

HR_DEVICE int32_t unpack(uint32_t packed, int index) {
    return (int32_t)(packed >> (8 * index) & UINT8_MAX);
}

#endif
