#include "kernels/color/picture.h"
#include "kernels/pixels_avx2.h"

#define STEP 16 /* pixels */
#define HALF_STEP_BYTES (STEP / 2 * HR_PICTURE_COMPONENTS)

/* Samples for 16 pixels. `is_halved` ones serve two pixels each. */
HR_INLINE __m256i load(const uint8_t *row, int32_t x, bool is_wide, bool is_halved) {
    const __m128i *from = (const __m128i *)(row + (ptrdiff_t)(x >> is_halved << is_wide));
    if (!is_halved) {
        return is_wide ? _mm256_loadu_si256((const __m256i *)from)
                       : _mm256_cvtepu8_epi16(_mm_loadu_si128(from));
    }
    __m256i samples = is_wide ? _mm256_cvtepu16_epi32(_mm_loadu_si128(from))
                              : _mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
    return _mm256_or_si256(samples, _mm256_slli_epi32(samples, 16));
}

static inline void store_bytes(uint8_t *out, const __m256i *sums) {
    const __m256i to_level = _mm256_set1_epi16(1 << (HR_PICTURE_SAMPLE_BITS - HR_PICTURE_SUM_BITS));
    __m256i pairs = _mm256_packus_epi16(_mm256_mulhrs_epi16(sums[0], to_level),
                                        _mm256_mulhrs_epi16(sums[1], to_level));
    __m256i thirds = _mm256_packus_epi16(_mm256_mulhrs_epi16(sums[2], to_level), to_level);
    /* Each lane has eight pixels, which are 16 bytes and 8 more. */
    __m256i heads = _mm256_or_si256(
        hr_pick_bytes(pairs, _mm_setr_epi8(0, 8, -1, 1, 9, -1, 2, 10, -1, 3, 11, -1, 4, 12, -1, 5)),
        hr_pick_bytes(thirds,
                      _mm_setr_epi8(-1, -1, 0, -1, -1, 1, -1, -1, 2, -1, -1, 3, -1, -1, 4, -1)));
    __m256i tails = _mm256_or_si256(
        hr_pick_bytes(pairs, _mm_setr_epi8(13, -1, 6, 14, -1, 7, 15, -1, 0, 0, 0, 0, 0, 0, 0, 0)),
        hr_pick_bytes(thirds, _mm_setr_epi8(-1, 5, -1, -1, 6, -1, -1, 7, 0, 0, 0, 0, 0, 0, 0, 0)));
    __m128i *first = (__m128i *)out;
    __m128i *second = (__m128i *)(out + (ptrdiff_t)HALF_STEP_BYTES);
    _mm_storeu_si128(first, _mm256_castsi256_si128(heads));
    _mm_storel_epi64(first + 1, _mm256_castsi256_si128(tails));
    _mm_storeu_si128(second, _mm256_extracti128_si256(heads, 1));
    _mm_storel_epi64(second + 1, _mm256_extracti128_si256(tails, 1));
}

static inline void store_floats(float *out, const __m256i *sums, bool is_normalized) {
    const int16_t white = UINT8_MAX << HR_PICTURE_SUM_BITS;
    __m256 unit = _mm256_set1_ps((float)(is_normalized ? white : 1 << HR_PICTURE_SUM_BITS));
    float planes[HR_PICTURE_COMPONENTS][STEP];
    for (int channel = 0; channel < HR_PICTURE_COMPONENTS; channel++) {
        __m256i sum = _mm256_min_epi16(_mm256_max_epi16(sums[channel], _mm256_setzero_si256()),
                                       _mm256_set1_epi16(white));
        __m256i low = _mm256_cvtepi16_epi32(_mm256_castsi256_si128(sum));
        __m256i high = _mm256_cvtepi16_epi32(_mm256_extracti128_si256(sum, 1));
        _mm256_storeu_ps(planes[channel], _mm256_div_ps(_mm256_cvtepi32_ps(low), unit));
        _mm256_storeu_ps(planes[channel] + STEP / 2, _mm256_div_ps(_mm256_cvtepi32_ps(high), unit));
    }
    for (int x = 0; x < STEP; x++) {
        for (int channel = 0; channel < HR_PICTURE_COMPONENTS; channel++) {
            out[x * HR_PICTURE_COMPONENTS + channel] = planes[channel][x];
        }
    }
}

HR_INLINE int32_t convert_row(const hr_picture_job *job, int32_t y, bool is_wide, bool is_halved) {
    const uint8_t *rows[HR_PICTURE_COMPONENTS];
    __m256i zeros[HR_PICTURE_COMPONENTS];
    __m256i offsets[HR_PICTURE_COMPONENTS];
    __m256i weights[HR_PICTURE_COMPONENTS][HR_PICTURE_COMPONENTS];
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        rows[i] = hr_picture_sample(&job->picture, i, y, 0);
        zeros[i] = _mm256_set1_epi16(job->zeros[i]);
        offsets[i] = _mm256_set1_epi16(job->offsets[i]);
        for (int k = 0; k < HR_PICTURE_COMPONENTS; k++) {
            weights[i][k] = _mm256_set1_epi16(job->weights[i][k]);
        }
    }
    const __m256i to_top = _mm256_set1_epi16((int16_t)(1 << (16 - job->picture.bits)));
    const hr_pixel_format format = job->format;
    const int32_t width = job->picture.width;
    void *out = job->out;
    int32_t x = 0;
    for (; x + STEP <= width; x += STEP) {
        __m256i sums[HR_PICTURE_COMPONENTS] = {offsets[0], offsets[1], offsets[2]};
        for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
            __m256i samples = load(rows[i], x, is_wide, is_halved && i > 0);
            samples = is_wide ? _mm256_srli_epi16(_mm256_mullo_epi16(samples, to_top), 1)
                              : _mm256_slli_epi16(samples, HR_PICTURE_SAMPLE_BITS - 8);
            samples = _mm256_sub_epi16(samples, zeros[i]);
            for (int channel = 0; channel < HR_PICTURE_COMPONENTS; channel++) {
                __m256i product = _mm256_mulhrs_epi16(samples, weights[channel][i]);
                sums[channel] = _mm256_add_epi16(sums[channel], product);
            }
        }
        int64_t first = ((int64_t)y * width + x) * HR_PICTURE_COMPONENTS;
        if (format.is_float) {
            store_floats((float *)out + first, sums, format.is_normalized);
        } else {
            store_bytes((uint8_t *)out + first, sums);
        }
    }
    return x;
}

int32_t hr_picture_convert_row_avx2(const hr_picture_job *job, int32_t y) {
    bool is_halved = job->picture.chroma_shift_x == 1;
    if (job->picture.bits > 8) {
        return is_halved ? convert_row(job, y, true, true) : convert_row(job, y, true, false);
    }
    return is_halved ? convert_row(job, y, false, true) : convert_row(job, y, false, false);
}
