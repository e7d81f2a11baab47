/* Turns random bits into numbers of the usual distributions. Only arithmetic that IEEE 754 defines
 * exactly is used, with logarithms and the like as series, so every device gives the same bits. */
#ifndef HR_KERNELS_VARIATES_H
#define HR_KERNELS_VARIATES_H

#include "base/random.h"
#include "kernels/convert.h"

#define HR_LN2 0.6931471805599453
#define HR_SQRT_HALF 0.7071067811865476
#define HR_QUARTER_PI 0.7853981633974483
#define HR_HALF_LOG_TWO_PI 0.9189385332046728

#define HR_FLOAT_MANTISSA 23
#define HR_DOUBLE_MANTISSA 52
#define HR_DOUBLE_BIAS 1023

/* Up to this mean, a Poisson number takes one word and a short search. */
#define HR_POISSON_SEARCH_LIMIT 24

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
    int64_t exponent = (int64_t)(bits - hr_double_bits(HR_SQRT_HALF)) >> HR_DOUBLE_MANTISSA;
    double m = hr_double_from_bits(bits - ((uint64_t)exponent << HR_DOUBLE_MANTISSA));
    double s = (m - 1) / (m + 1);
    double z = s * s;
    double tail = 2.0 / 11 + z * (2.0 / 13 + z * (2.0 / 15 + z * (2.0 / 17 + z * (2.0 / 19))));
    double series = 2 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9 + z * tail))));
    return (double)exponent * HR_LN2 + s * series;
}

/* e^-value, for a value that is not negative, to about 12 digits. */
HR_INLINE double hr_series_decay(double value) {
    if (value > (HR_DOUBLE_BIAS - 2) * HR_LN2) {
        return 0;
    }
    int32_t halvings = (int32_t)(value * (1 / HR_LN2) + 0.5);
    double x = halvings * HR_LN2 - value;
    double tail =
        1.0 / 720 + x * (1.0 / 5040 + x * (1.0 / 40320 + x * (1.0 / 362880 + x * (1.0 / 3628800))));
    double series =
        1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * tail)))));
    return series *
           hr_double_from_bits((uint64_t)(HR_DOUBLE_BIAS - halvings) << HR_DOUBLE_MANTISSA);
}

/* Uniform in [-1, 1), from the top 24 bits. */
HR_INLINE float hr_word_to_signed_unit(uint32_t word) {
    return (float)((int32_t)word >> 8) * (1.0F / (1 << 23));
}

/* Box and Muller's method: replaces two words with the bits of two standard normal floats. The
 * angle lies within an eighth of a turn of 0, and its word's low bits choose the quadrant. */
HR_INLINE void hr_words_to_normals(uint32_t pair[2]) {
    float unit = ((float)(int32_t)(pair[0] >> 1) + 0.5F) * (1.0F / (1U << 31));
    float radius = sqrtf(-2 * hr_series_logf(unit));
    float angle = hr_word_to_signed_unit(pair[1]) * (float)HR_QUARTER_PI;
    float z = angle * angle;
    float sine = angle * (1 - z * (1.0F / 6 - z * (1.0F / 120 - z * (1.0F / 5040))));
    float cosine = 1 - z * (1.0F / 2 - z * (1.0F / 24 - z * (1.0F / 720 - z * (1.0F / 40320))));
    uint32_t along = hr_float_bits(radius * cosine) ^ pair[1] << 31;
    uint32_t across = hr_float_bits(radius * sine);
    bool swapped = pair[1] & 2;
    pair[0] = swapped ? across : along;
    pair[1] = swapped ? along : across;
}

/* Uniform in (0, 1]. */
HR_INLINE double hr_rng_positive(hr_rng *rng) {
    return 1 - hr_rng_unit(rng);
}

/* Marsaglia's polar method. */
HR_INLINE double hr_rng_normal(hr_rng *rng) {
    for (;;) {
        double x = 2 * hr_rng_unit(rng) - 1;
        double y = 2 * hr_rng_unit(rng) - 1;
        double square = x * x + y * y;
        if (square > 0 && square < 1) {
            return x * sqrt(-2 * hr_series_log(square) / square);
        }
    }
}

/* The logarithm of a gamma variate, which itself underflows for a small shape. The method is
 * Marsaglia and Tsang's. */
HR_INLINE double hr_rng_log_gamma(hr_rng *rng, double shape) {
    double correction = shape < 1 ? hr_series_log(hr_rng_positive(rng)) / shape : 0;
    double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    double c = 1 / sqrt(9 * d);
    for (;;) {
        double x = hr_rng_normal(rng);
        double root = 1 + c * x;
        if (root <= 0) {
            continue;
        }
        double v = root * root * root;
        if (hr_series_log(hr_rng_positive(rng)) <= x * x / 2 + d * (1 - v + hr_series_log(v))) {
            return hr_series_log(d * v) + correction;
        }
    }
}

HR_INLINE double hr_rng_beta(hr_rng *rng, double alpha, double beta) {
    double log_ratio = hr_rng_log_gamma(rng, alpha);
    log_ratio -= hr_rng_log_gamma(rng, beta);
    double lesser = hr_series_decay(fabs(log_ratio));
    return (log_ratio < 0 ? lesser : 1) / (1 + lesser);
}

/* Walks up the distribution until it passes the word, or no longer grows. */
HR_INLINE float hr_word_to_poisson(uint32_t word, float mean) {
    float unit = (hr_word_to_signed_unit(word) + 1) / 2;
    float chance = (float)hr_series_decay(mean);
    float below = 0;
    int32_t count = 0;
    while (below + chance <= unit && below + chance > below) {
        below += chance;
        count++;
        chance *= mean / (float)count;
    }
    return (float)count;
}

/* The logarithm of a count's chance, by Stirling's series, in a form that stays precise for a
 * large mean. */
HR_INLINE double hr_poisson_log_chance(double count, double mean) {
    if (count == 0) {
        return -mean;
    }
    double remainder = (1.0 / 12 - 1 / (360 * count * count)) / count;
    return count * hr_series_log(mean / count) + (count - mean) - hr_series_log(count) / 2 -
           HR_HALF_LOG_TWO_PI - remainder;
}

/* Past this mean, a Poisson number is as good as normal. */
#define HR_POISSON_NORMAL_LIMIT 1e9

/* Hoermann's transformed rejection (PTRS), with his constants, for a finite mean of 10 or more. */
HR_INLINE double hr_rng_poisson(hr_rng *rng, double mean) {
    if (mean > HR_POISSON_NORMAL_LIMIT) {
        return floor(mean + sqrt(mean) * hr_rng_normal(rng) + 0.5);
    }
    double b = 0.931 + 2.53 * sqrt(mean);
    double a = -0.059 + 0.02483 * b;
    double surely_below = 0.9277 - 3.6224 / (b - 2);
    for (;;) {
        double u = (hr_rng_u32(rng) + 0.5) / (UINT32_MAX + 1.0) - 0.5;
        double v = (hr_rng_u32(rng) + 0.5) / (UINT32_MAX + 1.0);
        double edge = 0.5 - fabs(u);
        double count = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= surely_below) {
            return count;
        }
        double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (count >= 0 && hr_series_log(height) <= hr_poisson_log_chance(count, mean)) {
            return count;
        }
    }
}

#endif
