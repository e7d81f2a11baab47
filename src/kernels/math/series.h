/* Logarithms and exponentials from arithmetic that IEEE 754 defines exactly. Unlike those of the C
 * library and of CUDA, they give the same bits on every device, and loops over them are vectorised.
 */
#ifndef HR_KERNELS_MATH_SERIES_H
#define HR_KERNELS_MATH_SERIES_H

#include "kernels/convert.h"

#define HR_LN2 0.6931471805599453
#define HR_SQRT_HALF 0.7071067811865476

#define HR_FLOAT_MANTISSA 23
#define HR_DOUBLE_MANTISSA 52
#define HR_DOUBLE_BIAS 1023

/* The powers of e within this stay among the normal doubles. */
#define HR_LARGEST_EXPONENT 700

HR_INLINE uint64_t hr_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HR_INLINE double hr_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Both logarithms take a positive normal number apart as 2^exponent * m, with m within a factor of
 * sqrt(2) of 1, and sum log(m) = 2 atanh((m - 1) / (m + 1)). */

HR_INLINE float hr_series_logf(float value) {
    uint32_t bits = hr_float_bits(value);
    int32_t exponent = (int32_t)(bits - hr_float_bits((float)HR_SQRT_HALF)) >> HR_FLOAT_MANTISSA;
    float m = hr_float_from_bits(bits - ((uint32_t)exponent << HR_FLOAT_MANTISSA));
    float s = (m - 1) / (m + 1);
    float z = s * s;
    float series = 2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7)));
    return (float)exponent * (float)HR_LN2 + s * series;
}

HR_INLINE double hr_series_log(double value) {
    uint64_t bits = hr_double_bits(value);
    int32_t high_half = (int32_t)((bits - hr_double_bits(HR_SQRT_HALF)) >> 32);
    int32_t exponent = high_half >> (HR_DOUBLE_MANTISSA - 32);
    double m = hr_double_from_bits(bits - ((uint64_t)exponent << HR_DOUBLE_MANTISSA));
    double s = (m - 1) / (m + 1);
    double z = s * s;
    double tail = 2.0 / 11 + z * (2.0 / 13 + z * (2.0 / 15 + z * (2.0 / 17 + z * (2.0 / 19))));
    double series = 2 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9 + z * tail))));
    return (double)exponent * HR_LN2 + s * series;
}

/* To about 12 digits. The value is held within HR_LARGEST_EXPONENT. */
HR_INLINE double hr_series_exp(double value) {
    double held = copysign(HR_MIN(fabs(value), HR_LARGEST_EXPONENT), value);
    int32_t biased = (int32_t)(held * (1 / HR_LN2) + (HR_DOUBLE_BIAS + 0.5));
    double x = held - (biased - HR_DOUBLE_BIAS) * HR_LN2;
    double tail =
        1.0 / 720 + x * (1.0 / 5040 + x * (1.0 / 40320 + x * (1.0 / 362880 + x * (1.0 / 3628800))));
    double series =
        1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * tail)))));
    return series * hr_double_from_bits((uint64_t)biased << HR_DOUBLE_MANTISSA);
}

#endif
