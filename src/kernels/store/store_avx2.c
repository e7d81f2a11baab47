#include <immintrin.h>

#include "kernels/store/store_simd.h"

HR_INLINE __m128i round_to_bytes(__m256 values) {
    __m256 clamped = _mm256_min_ps(values, _mm256_set1_ps(UINT8_MAX));
    __m256i words = _mm256_cvttps_epi32(_mm256_add_ps(clamped, _mm256_set1_ps(HR_ALMOST_HALF)));
    __m128i halves =
        _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    return _mm_packus_epi16(halves, halves);
}

HR_INLINE void store_vector(void *output, hr_dtype dtype, int64_t index, __m256 values) {
    if (dtype == HR_FLOAT32) {
        _mm256_storeu_ps((float *)output + index, values);
    } else if (dtype == HR_FLOAT16) {
        __m128i halves = _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
        _mm_storeu_si128((__m128i *)((uint16_t *)output + index), halves);
    } else {
        _mm_storel_epi64((__m128i *)((uint8_t *)output + index), round_to_bytes(values));
    }
}

/* Byte shuffles cannot cross the vector's halves, so this picks a word and then shifts it. */
HR_INLINE __m256 pick_bytes(__m256i run, __m256i source) {
    __m256i words = _mm256_permutevar8x32_epi32(run, _mm256_srli_epi32(source, 2));
    __m256i shifts = _mm256_slli_epi32(_mm256_and_si256(source, _mm256_set1_epi32(3)), 3);
    __m256i bytes = _mm256_and_si256(_mm256_srlv_epi32(words, shifts), _mm256_set1_epi32(0xFF));
    return _mm256_cvtepi32_ps(bytes);
}

HR_INLINE void store_runs(hr_store store, const hr_store_lanes *restrict lanes, hr_dtype dtype,
                          int vector, void *output, const uint8_t *pixels) {
    int lane = vector * HR_STORE_RUN;
    __m256i source = _mm256_loadu_si256((const __m256i *)&lanes->source[lane]);
    __m256 multiply = _mm256_loadu_ps(&lanes->multiply[lane]);
    __m256 add = _mm256_loadu_ps(&lanes->add[lane]);
    __m256i run_words = _mm256_cmpgt_epi32(_mm256_set1_epi32(store.channels * HR_STORE_RUN / 4),
                                           _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    for (int64_t next = 0; next < store.window.width; next += HR_STORE_RUN) {
        /* The last run overlaps the one before it. */
        int64_t x = HR_MIN(next, store.window.width - HR_STORE_RUN);
        __m256i run = _mm256_maskload_epi32((const int *)(pixels + x * store.channels), run_words);
        __m256 values = _mm256_add_ps(_mm256_mul_ps(pick_bytes(run, source), multiply), add);
        store_vector(output, dtype, hr_store_run_index(&store, lanes, x, vector), values);
    }
}

void hr_store_row_avx2(const hr_store *store, const hr_store_lanes *lanes, void *output,
                       const uint8_t *pixels) {
    for (int vector = 0; vector < store->output_channels; vector++) {
        if (store->dtype == HR_FLOAT32) {
            store_runs(*store, lanes, HR_FLOAT32, vector, output, pixels);
        } else if (store->dtype == HR_FLOAT16) {
            store_runs(*store, lanes, HR_FLOAT16, vector, output, pixels);
        } else {
            store_runs(*store, lanes, HR_UINT8, vector, output, pixels);
        }
    }
}
