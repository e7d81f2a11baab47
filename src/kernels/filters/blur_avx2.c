#include <immintrin.h>

#include "kernels/filters/blur.h"

/* 32 values as 16-bit lanes, in the order that unpacking gives and packing undoes. */
typedef struct wide_values {
    __m256i low, high;
} wide_values;

HR_INLINE wide_values add_mirrored(const uint8_t *const *lines, int32_t distance, int64_t start) {
    __m256i before = _mm256_loadu_si256((const __m256i *)(lines[-distance] + start));
    __m256i after = _mm256_loadu_si256((const __m256i *)(lines[distance] + start));
    __m256i ones = _mm256_set1_epi8(1);
    return (wide_values){_mm256_maddubs_epi16(_mm256_unpacklo_epi8(before, after), ones),
                         _mm256_maddubs_epi16(_mm256_unpackhi_epi8(before, after), ones)};
}

/* Adds two taps to two vectors of sums. */
HR_INLINE void accumulate(__m256i *sums, __m256i near, __m256i far, __m256i weight_pair) {
    __m256i low = _mm256_madd_epi16(_mm256_unpacklo_epi16(near, far), weight_pair);
    __m256i high = _mm256_madd_epi16(_mm256_unpackhi_epi16(near, far), weight_pair);
    sums[0] = _mm256_add_epi32(sums[0], low);
    sums[1] = _mm256_add_epi32(sums[1], high);
}

HR_INLINE __m256i narrow(const __m256i *sums) {
    return _mm256_packs_epi32(_mm256_srli_epi32(sums[0], HR_BLUR_FRACTION_BITS),
                              _mm256_srli_epi32(sums[1], HR_BLUR_FRACTION_BITS));
}

void hr_blur_line_avx2(const hr_blur_taps *taps, const uint8_t *const *lines, uint8_t *out,
                       int64_t count) {
    int32_t radius = taps->radius;
    __m256i half = _mm256_set1_epi32(1 << (HR_BLUR_FRACTION_BITS - 1));
    for (int64_t next = 0; next < count; next += HR_BLUR_VECTOR) {
        /* The last vector overlaps the one before it. */
        int64_t start = HR_MIN(next, count - HR_BLUR_VECTOR);
        __m256i low_sums[] = {half, half};
        __m256i high_sums[] = {half, half};
        for (int32_t distance = 0; distance <= radius; distance += 2) {
            wide_values near = add_mirrored(lines, distance, start);
            wide_values far = add_mirrored(lines, HR_MIN(distance + 1, radius), start);
            int32_t weight_pair;
            memcpy(&weight_pair, &taps->weights[distance], sizeof weight_pair);
            accumulate(low_sums, near.low, far.low, _mm256_set1_epi32(weight_pair));
            accumulate(high_sums, near.high, far.high, _mm256_set1_epi32(weight_pair));
        }
        __m256i bytes = _mm256_packus_epi16(narrow(low_sums), narrow(high_sums));
        _mm256_storeu_si256((__m256i *)(out + start), bytes);
    }
}
