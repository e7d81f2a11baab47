/* Weighted sums of the channels of eight 3-byte pixels at a time. */
#ifndef HR_KERNELS_PIXELS_AVX2_H
#define HR_KERNELS_PIXELS_AVX2_H

#include <immintrin.h>

#include "base/common.h"

#define HR_VECTOR_PIXELS 8
/* Loads and stores take 16 bytes for 12, and so reach into this many more pixels. */
#define HR_VECTOR_OVERHANG 2

/* Each pixel's channels as two pairs of 16-bit numbers: (0, 1) and (2, 1). */
typedef struct hr_pixel_pairs {
    __m256i first, second;
} hr_pixel_pairs;

HR_INLINE __m256i hr_pick_bytes(__m256i bytes, __m128i order) {
    return _mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(order));
}

HR_INLINE hr_pixel_pairs hr_load_pixel_pairs(const uint8_t *pixels) {
    __m256i bytes = _mm256_loadu2_m128i((const __m128i *)(pixels + 12), (const __m128i *)pixels);
    return (hr_pixel_pairs){
        hr_pick_bytes(bytes,
                      _mm_setr_epi8(0, -1, 1, -1, 3, -1, 4, -1, 6, -1, 7, -1, 9, -1, 10, -1)),
        hr_pick_bytes(bytes,
                      _mm_setr_epi8(2, -1, 1, -1, 5, -1, 4, -1, 8, -1, 7, -1, 11, -1, 10, -1)),
    };
}

/* The middle weight is shared between the pairs, so it may be twice as large as the others. */
HR_INLINE hr_pixel_pairs hr_pixel_weights(int first, int middle, int last) {
    return (hr_pixel_pairs){
        _mm256_unpacklo_epi16(_mm256_set1_epi16((short)first),
                              _mm256_set1_epi16((short)(middle / 2))),
        _mm256_unpacklo_epi16(_mm256_set1_epi16((short)last),
                              _mm256_set1_epi16((short)(middle - middle / 2))),
    };
}

HR_INLINE __m256i hr_weigh_pixels(hr_pixel_pairs pixels, hr_pixel_pairs weights, int32_t offset,
                                  int shift) {
    __m256i sums = _mm256_add_epi32(_mm256_madd_epi16(pixels.first, weights.first),
                                    _mm256_madd_epi16(pixels.second, weights.second));
    return _mm256_srai_epi32(_mm256_add_epi32(sums, _mm256_set1_epi32(offset)), shift);
}

/* From a vector of 32-bit numbers for each channel. They saturate. */
HR_INLINE void hr_store_pixels(uint8_t *pixels, const __m256i channels[3]) {
    __m256i planes = _mm256_packus_epi16(_mm256_packs_epi32(channels[0], channels[1]),
                                         _mm256_packs_epi32(channels[2], channels[2]));
    __m256i bytes =
        hr_pick_bytes(planes, _mm_setr_epi8(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, -1, -1, -1, -1));
    _mm_storeu_si128((__m128i *)pixels, _mm256_castsi256_si128(bytes));
    _mm_storeu_si128((__m128i *)(pixels + 12), _mm256_extracti128_si256(bytes, 1));
}

/* Likewise for one channel, with no overhang. */
HR_INLINE void hr_store_levels(uint8_t *levels, __m256i values) {
    __m128i words =
        _mm_packs_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
    _mm_storel_epi64((__m128i *)levels, _mm_packus_epi16(words, words));
}

#endif
