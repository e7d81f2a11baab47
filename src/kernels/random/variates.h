/* Turns random bits into numbers of the usual distributions. Only arithmetic that IEEE 754 defines
 * exactly is used, with logarithms and the like as series, so every device gives the same bits. */
#ifndef HR_KERNELS_RANDOM_VARIATES_H
#define HR_KERNELS_RANDOM_VARIATES_H

#include "base/random.h"
#include "kernels/math/series.h"

#define HR_QUARTER_PI 0.7853981633974483
#define HR_HALF_LOG_TWO_PI 0.9189385332046728

/* Up to this mean, a Poisson number takes one word and a short search. */
#define HR_POISSON_SEARCH_LIMIT 24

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
    double lesser = hr_series_exp(-fabs(log_ratio));
    return (log_ratio < 0 ? lesser : 1) / (1 + lesser);
}

/* Walks up the distribution until it passes the word, or no longer grows. */
HR_INLINE float hr_word_to_poisson(uint32_t word, float mean) {
    float unit = (hr_word_to_signed_unit(word) + 1) / 2;
    float chance = (float)hr_series_exp(-mean);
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
