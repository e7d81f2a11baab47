/* Conversions between element types, with the same result on every device. Floats round to
 * integers half away from zero and saturate; NaN gives 0. Narrow floats round half to even. */
#ifndef HR_KERNELS_CONVERT_H
#define HR_KERNELS_CONVERT_H

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "headrace/core.h"

/* Adding this to a positive float and truncating rounds it half up, exactly. Adding 0.5 would
 * carry this very number, the float just below 0.5, up to 1. */
#define HR_ALMOST_HALF 0.49999997F

HR_INLINE uint32_t hr_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HR_INLINE float hr_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HR_INLINE uint16_t hr_float_to_half(float value) {
#ifdef __CUDA_ARCH__
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    uint32_t sign = hr_float_bits(value) >> 16 & 0x8000;
    float magnitude = fabsf(value);
    if (isnan(value)) {
        return 0x7FFF;
    }
    if (magnitude >= 65520.0F) {
        return (uint16_t)(sign | 0x7C00);
    }
    if (magnitude < 1.0F / 16384) {
        /* Adding 0.5 leaves the subnormal's rounded mantissa in the low bits. */
        return (uint16_t)(sign | (hr_float_bits(magnitude + 0.5F) & 0x7FF));
    }
    uint32_t bits = hr_float_bits(magnitude) - ((127U - 15) << 23);
    return (uint16_t)(sign | (bits + 0xFFF + (bits >> 13 & 1)) >> 13);
#endif
}

HR_INLINE float hr_half_to_float(uint16_t half) {
    uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    uint32_t shifted = (uint32_t)(half & 0x7FFF) << 13;
    if ((half & 0x7C00) == 0x7C00) {
        return hr_float_from_bits(sign | 0x7F800000 | shifted);
    }
    float rebias = hr_float_from_bits((127U + 112) << 23);
    return hr_float_from_bits(sign | shifted) * rebias;
}

HR_INLINE uint16_t hr_float_to_bfloat(float value) {
    uint32_t bits = hr_float_bits(value);
    return isnan(value) ? 0x7FFF : (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

HR_INLINE float hr_bfloat_to_float(uint16_t bfloat) {
    return hr_float_from_bits((uint32_t)bfloat << 16);
}

HR_INLINE int64_t hr_round_signed(double value, int64_t low, int64_t high) {
    if (isnan(value)) {
        return 0;
    }
    if (value >= (double)high) {
        return high;
    }
    return value <= (double)low ? low : (int64_t)round(value);
}

HR_INLINE uint64_t hr_round_uint64(double value) {
    if (value >= (double)UINT64_MAX) {
        return UINT64_MAX;
    }
    return value > 0 ? (uint64_t)round(value) : 0;
}

/* For limits that a float holds exactly. fmaxf would turn NaN into the lower limit. */
HR_INLINE int32_t hr_round_narrow(float value, float low, float high) {
    return isnan(value) ? 0 : (int32_t)roundf(HR_CLAMP(value, low, high));
}

/* With no branch or call, so that loops over it are vectorised. */
HR_INLINE uint8_t hr_round_uint8(float value) {
    float positive = value > 0 ? value : 0;
    return (uint8_t)(int32_t)(HR_MIN(positive, (float)UINT8_MAX) + HR_ALMOST_HALF);
}

HR_INLINE double hr_load_double(const void *data, hr_dtype dtype, int64_t index) {
    switch (dtype) {
    case HR_BOOL:
    case HR_UINT8:
        return ((const uint8_t *)data)[index];
    case HR_UINT16:
        return ((const uint16_t *)data)[index];
    case HR_UINT32:
        return ((const uint32_t *)data)[index];
    case HR_UINT64:
        return (double)((const uint64_t *)data)[index];
    case HR_INT8:
        return ((const int8_t *)data)[index];
    case HR_INT16:
        return ((const int16_t *)data)[index];
    case HR_INT32:
        return ((const int32_t *)data)[index];
    case HR_INT64:
        return (double)((const int64_t *)data)[index];
    case HR_FLOAT16:
        return hr_half_to_float(((const uint16_t *)data)[index]);
    case HR_BFLOAT16:
        return hr_bfloat_to_float(((const uint16_t *)data)[index]);
    case HR_FLOAT32:
        return ((const float *)data)[index];
    default:
        return ((const double *)data)[index];
    }
}

/* The common types avoid double arithmetic, which is slow on most GPUs. */
HR_INLINE float hr_load_float(const void *data, hr_dtype dtype, int64_t index) {
    switch (dtype) {
    case HR_UINT8:
        return ((const uint8_t *)data)[index];
    case HR_FLOAT32:
        return ((const float *)data)[index];
    default:
        return (float)hr_load_double(data, dtype, index);
    }
}

HR_INLINE void hr_store_double(void *data, hr_dtype dtype, int64_t index, double value) {
    switch (dtype) {
    case HR_BOOL:
        ((uint8_t *)data)[index] = round(value) != 0;
        break;
    case HR_UINT8:
        ((uint8_t *)data)[index] = (uint8_t)hr_round_signed(value, 0, UINT8_MAX);
        break;
    case HR_UINT16:
        ((uint16_t *)data)[index] = (uint16_t)hr_round_signed(value, 0, UINT16_MAX);
        break;
    case HR_UINT32:
        ((uint32_t *)data)[index] = (uint32_t)hr_round_signed(value, 0, UINT32_MAX);
        break;
    case HR_UINT64:
        ((uint64_t *)data)[index] = hr_round_uint64(value);
        break;
    case HR_INT8:
        ((int8_t *)data)[index] = (int8_t)hr_round_signed(value, INT8_MIN, INT8_MAX);
        break;
    case HR_INT16:
        ((int16_t *)data)[index] = (int16_t)hr_round_signed(value, INT16_MIN, INT16_MAX);
        break;
    case HR_INT32:
        ((int32_t *)data)[index] = (int32_t)hr_round_signed(value, INT32_MIN, INT32_MAX);
        break;
    case HR_INT64:
        ((int64_t *)data)[index] = hr_round_signed(value, INT64_MIN, INT64_MAX);
        break;
    case HR_FLOAT16:
        ((uint16_t *)data)[index] = hr_float_to_half((float)value);
        break;
    case HR_BFLOAT16:
        ((uint16_t *)data)[index] = hr_float_to_bfloat((float)value);
        break;
    case HR_FLOAT32:
        ((float *)data)[index] = (float)value;
        break;
    default:
        ((double *)data)[index] = value;
    }
}

HR_INLINE void hr_store_float(void *data, hr_dtype dtype, int64_t index, float value) {
    switch (dtype) {
    case HR_UINT8:
        ((uint8_t *)data)[index] = hr_round_uint8(value);
        break;
    case HR_FLOAT16:
        ((uint16_t *)data)[index] = hr_float_to_half(value);
        break;
    case HR_BFLOAT16:
        ((uint16_t *)data)[index] = hr_float_to_bfloat(value);
        break;
    case HR_FLOAT32:
        ((float *)data)[index] = value;
        break;
    default:
        hr_store_double(data, dtype, index, value);
    }
}

#endif
