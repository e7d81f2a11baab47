#include <immintrin.h>

#include "kernels/resize/pillow.h"

#define LANES 8

/* Eight sums as bytes, in the low word of each half. */
HR_INLINE __m256i to_levels(__m256i sums) {
    __m256i levels = _mm256_srai_epi32(sums, HR_PILLOW_WEIGHT_BITS);
    levels = _mm256_packs_epi32(levels, levels);
    return _mm256_packus_epi16(levels, levels);
}

HR_INLINE __m256i add_products(__m256i sums, __m256i weights, const uint8_t *values) {
    __m256i wide = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)values));
    return _mm256_add_epi32(sums, _mm256_mullo_epi32(wide, weights));
}

static void blend_rows(hr_pillow_source source, int32_t taps, int64_t count, uint8_t *row) {
    for (int64_t at = 0; at < count; at += 2 * LANES) {
        __m256i low = _mm256_set1_epi32(HR_PILLOW_HALF);
        __m256i high = low;
        for (int32_t tap = 0; tap < taps; tap++) {
            const uint8_t *values = source.pixel + tap * source.tap_stride + at;
            __m256i weight = _mm256_set1_epi32(source.weights[tap]);
            low = add_products(low, weight, values);
            high = add_products(high, weight, values + LANES);
        }
        __m256i words = _mm256_blend_epi32(to_levels(low), to_levels(high), 0x22);
        words = _mm256_permutevar8x32_epi32(words, _mm256_setr_epi32(0, 4, 1, 5, 0, 0, 0, 0));
        _mm_storeu_si128((__m128i *)(row + at), _mm256_castsi256_si128(words));
    }
}

/* Two taps at a time: each half of a vector has one pixel's channels. */
static void blend_columns(hr_pillow_pass pass, int64_t frame, int32_t y, uint8_t *row) {
    const int32_t channels = pass.store.channels;
    const __m256i spread = _mm256_add_epi32(
        _mm256_set1_epi32(~UINT8_MAX), /* a negative index gives a zero */
        _mm256_setr_epi32(0, 1, 2, 3, channels, channels + 1, channels + 2, channels + 3));
    const __m256i to_halves = _mm256_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1);
    pass.along_width = true;
    for (int32_t x = 0; x < pass.store.window.width; x++) {
        hr_pillow_source source = hr_pillow_source_at(&pass, frame, y, x);
        __m256i sums = _mm256_set1_epi32(HR_PILLOW_HALF / 2);
        for (int64_t tap = 0; tap < pass.taps; tap += 2) {
            __m128i pixels = _mm_loadl_epi64((const __m128i *)(source.pixel + tap * channels));
            __m128i pair = _mm_loadl_epi64((const __m128i *)(source.weights + tap));
            __m256i values = _mm256_shuffle_epi8(_mm256_broadcastq_epi64(pixels), spread);
            __m256i weights = _mm256_permutevar8x32_epi32(_mm256_castsi128_si256(pair), to_halves);
            sums = _mm256_add_epi32(sums, _mm256_mullo_epi32(values, weights));
        }
        sums = _mm256_add_epi32(sums, _mm256_permute2x128_si256(sums, sums, 1));
        int32_t pixel = _mm_cvtsi128_si32(_mm256_castsi256_si128(to_levels(sums)));
        memcpy(row + (int64_t)x * channels, &pixel, sizeof pixel);
    }
}

void hr_pillow_row_avx2(const hr_pillow_pass *pass, int64_t frame, int32_t y, uint8_t *row) {
    if (pass->along_width) {
        blend_columns(*pass, frame, y, row);
    } else {
        int64_t count = (int64_t)pass->store.window.width * pass->store.channels;
        blend_rows(hr_pillow_source_at(pass, frame, y, 0), pass->taps, count, row);
    }
}
