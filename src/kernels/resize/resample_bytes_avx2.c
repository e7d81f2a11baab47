/* Both steps take their taps in pairs, as _mm256_madd_epi16() multiplies and adds two at once. */
#include <immintrin.h>

#include "kernels/resize/resample_bytes.h"

#define ROW_RUN 32   /* values */
#define COLUMN_RUN 4 /* pixels */

HR_INLINE __m256i load_weight_pair(const int16_t *weights) {
    return _mm256_broadcastd_epi32(_mm_loadu_si32(weights));
}

HR_INLINE __m256i add_products(__m256i sums, __m256i pairs, __m256i weights) {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, weights));
}

HR_INLINE __m256i shift_and_pack(__m256i low, __m256i high, int shift) {
    return _mm256_packs_epi32(_mm256_srai_epi32(low, shift), _mm256_srai_epi32(high, shift));
}

HR_INLINE void blend_row_run(const hr_row_blend *blend, int32_t taps, int64_t index, int16_t *out) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i half = _mm256_set1_epi32(HR_ROW_HALF);
    __m256i sums[4] = {half, half, half, half};
    for (int32_t tap = 0; tap < taps; tap += 2) {
        const uint8_t *in = blend->in + tap * blend->pitch + index;
        __m256i weights = load_weight_pair(blend->weights + tap);
        __m256i upper = _mm256_loadu_si256((const __m256i *)in);
        __m256i lower =
            tap + 1 < taps ? _mm256_loadu_si256((const __m256i *)(in + blend->pitch)) : zero;
        __m256i left = _mm256_unpacklo_epi8(upper, lower);
        __m256i right = _mm256_unpackhi_epi8(upper, lower);
        sums[0] = add_products(sums[0], _mm256_unpacklo_epi8(left, zero), weights);
        sums[1] = add_products(sums[1], _mm256_unpackhi_epi8(left, zero), weights);
        sums[2] = add_products(sums[2], _mm256_unpacklo_epi8(right, zero), weights);
        sums[3] = add_products(sums[3], _mm256_unpackhi_epi8(right, zero), weights);
    }
    /* Unpacking keeps to each half of a vector, so these hold alternate quarters of the run. */
    __m256i even = shift_and_pack(sums[0], sums[1], HR_ROW_SHIFT);
    __m256i odd = shift_and_pack(sums[2], sums[3], HR_ROW_SHIFT);
    __m256i *results = (__m256i *)(out + index);
    _mm256_storeu_si256(results, _mm256_permute2x128_si256(even, odd, 0x20));
    _mm256_storeu_si256(results + 1, _mm256_permute2x128_si256(even, odd, 0x31));
}

HR_INLINE void blend_row_runs(hr_row_blend blend, int32_t taps, int16_t *restrict out) {
    for (int64_t next = 0; next < blend.count; next += ROW_RUN) {
        /* The last run overlaps the one before it. */
        blend_row_run(&blend, taps, HR_MIN(next, blend.count - ROW_RUN), out);
    }
}

/* A constant number of taps unrolls the loop over them, and keeps the weights in registers. */
static void blend_rows(hr_row_blend blend, int16_t *out) {
    if (blend.count < ROW_RUN) {
        hr_blenders_reference.blend_rows(blend, out);
    } else if (blend.taps == 2) {
        blend_row_runs(blend, 2, out);
    } else if (blend.taps == 3) {
        blend_row_runs(blend, 3, out);
    } else if (blend.taps == 4) {
        blend_row_runs(blend, 4, out);
    } else {
        blend_row_runs(blend, blend.taps, out);
    }
}

/* Byte shuffles, by the number of channels less one. The first puts each channel of a pixel beside
 * that of the next. The second closes the gaps between pixels that have four bytes each. */
static const uint8_t pair_channels[HR_STORE_MAX_CHANNELS][16] = {
    {0, 1, 2, 3},
    {0, 1, 4, 5, 2, 3, 6, 7},
    {0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11},
    {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15},
};
static const uint8_t close_gaps[HR_STORE_MAX_CHANNELS][16] = {
    {0, 4, 8, 12},
    {0, 1, 4, 5, 8, 9, 12, 13},
    {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14},
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
};

HR_INLINE __m256i load_shuffle(const uint8_t *shuffle) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)shuffle));
}

/* The sums of one pixel: each half of the vector has a row, and each lane a channel. */
HR_INLINE __m256i blend_pixel(const hr_column_blend *blend, int32_t stride, __m256i pairing,
                              int64_t x) {
    const int16_t *weights = blend->weights + x * stride;
    int64_t index = ((int64_t)blend->first[x] - blend->first_column) * blend->channels;
    __m256i sums = _mm256_set1_epi32(HR_COLUMN_HALF);
    for (int64_t tap = 0; tap < stride; tap += 2) {
        int64_t at = index + tap * blend->channels;
        __m256i pixels = _mm256_loadu2_m128i((const __m128i *)(blend->in[1] + at),
                                             (const __m128i *)(blend->in[0] + at));
        __m256i pairs = _mm256_shuffle_epi8(pixels, pairing);
        sums = add_products(sums, pairs, load_weight_pair(weights + tap));
    }
    return sums;
}

HR_INLINE void blend_column_runs(hr_column_blend blend, int32_t stride) {
    __m256i pairing = load_shuffle(pair_channels[blend.channels - 1]);
    __m256i closing = load_shuffle(close_gaps[blend.channels - 1]);
    for (int64_t next = 0; next < blend.count; next += COLUMN_RUN) {
        int64_t x = HR_MIN(next, blend.count - COLUMN_RUN);
        __m256i left = shift_and_pack(blend_pixel(&blend, stride, pairing, x),
                                      blend_pixel(&blend, stride, pairing, x + 1), HR_COLUMN_SHIFT);
        __m256i right =
            shift_and_pack(blend_pixel(&blend, stride, pairing, x + 2),
                           blend_pixel(&blend, stride, pairing, x + 3), HR_COLUMN_SHIFT);
        __m256i bytes = _mm256_shuffle_epi8(_mm256_packus_epi16(left, right), closing);
        _mm256_storeu2_m128i((__m128i *)(blend.out[1] + x * blend.channels),
                             (__m128i *)(blend.out[0] + x * blend.channels), bytes);
    }
}

HR_INLINE void blend_columns_with(hr_column_blend blend, int32_t channels) {
    int32_t stride = hr_fixed_stride(blend.taps);
    blend.channels = channels;
    if (stride == 2) {
        blend_column_runs(blend, 2);
    } else if (stride == 4) {
        blend_column_runs(blend, 4);
    } else if (stride == 6) {
        blend_column_runs(blend, 6);
    } else {
        blend_column_runs(blend, stride);
    }
}

static void blend_columns(hr_column_blend blend) {
    if (blend.count < COLUMN_RUN) {
        hr_blenders_reference.blend_columns(blend);
    } else if (blend.channels == 3) {
        blend_columns_with(blend, 3);
    } else {
        blend_columns_with(blend, blend.channels);
    }
}

const hr_blenders hr_blenders_avx2 = {blend_rows, blend_columns};
