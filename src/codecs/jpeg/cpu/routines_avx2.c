#include <immintrin.h>

#include "codecs/jpeg/cpu/routines.h"
#include "codecs/jpeg/cpu/weights.h"
#include "codecs/jpeg/markers.h"

enum {
    VECTOR_BYTES = 32,
    VECTOR_WORDS = 16,
    STRETCH_BYTES = 2 * VECTOR_BYTES,
    SWAP_MIDDLE_QUARTERS = _MM_SHUFFLE(3, 1, 2, 0),
};

HR_INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256(from);
}

HR_INLINE __m256i in_both_halves(__m128i half) {
    return _mm256_set_m128i(half, half);
}

HR_INLINE int32_t pair_of(int16_t low, int16_t high) {
    return (int32_t)((uint16_t)low | (uint32_t)(uint16_t)high << 16);
}

HR_INLINE void copy_stretch(const uint8_t *from, uint8_t *to) {
    _mm256_storeu_si256((__m256i *)to, load(from));
    _mm256_storeu_si256((__m256i *)(to + VECTOR_BYTES), load(from + VECTOR_BYTES));
}

HR_INLINE uint64_t find_marks(const uint8_t *stretch) {
    const __m256i mark = _mm256_set1_epi8((char)HR_JPEG_MARK);
    uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(stretch), mark));
    uint32_t high = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(stretch + VECTOR_BYTES), mark));
    return low | (uint64_t)high << VECTOR_BYTES;
}

/* Copies a stretch blindly, and then again from after each stuffed zero in it. */
static void unstuff(hr_jpeg_copy *copy) {
    const uint8_t *from = copy->from;
    const uint8_t *end = copy->end;
    uint8_t *to = copy->to;
    while (end - from > 2 * STRETCH_BYTES) {
        copy_stretch(from, to);
        uint64_t all_marks = find_marks(from);
        for (uint64_t marks = all_marks; marks; marks &= marks - 1) {
            uint64_t place = _tzcnt_u64(marks);
            if (from[place + 1] != 0) {
                *copy = (hr_jpeg_copy){from + place, end, to + place};
                return;
            }
            to--;
            copy_stretch(from + place + 2, to + place + 2);
        }
        from += STRETCH_BYTES;
        to += STRETCH_BYTES;
        if (__builtin_expect(all_marks >> (STRETCH_BYTES - 1), false)) {
            from++;
            to++;
        }
    }
    *copy = (hr_jpeg_copy){from, end, to};
    hr_jpeg_routines_reference.unstuff(copy);
}

/* Weighs pairs of inputs a and b for one output. */
HR_INLINE __m256i weigh(__m256i pairs, int a, int b, int output) {
    int32_t weights = pair_of(hr_jpeg_idct_weights[a][output], hr_jpeg_idct_weights[b][output]);
    return _mm256_madd_epi16(pairs, _mm256_set1_epi32(weights));
}

/* Weighs a pair that fills each half of the vector for the first four outputs. */
HR_INLINE __m256i weigh_for_all(__m256i pair, int a, int b) {
    const int16_t *of_a = hr_jpeg_idct_weights[a];
    const int16_t *of_b = hr_jpeg_idct_weights[b];
    __m128i weights =
        _mm_setr_epi16(of_a[0], of_b[0], of_a[1], of_b[1], of_a[2], of_b[2], of_a[3], of_b[3]);
    return _mm256_madd_epi16(pair, in_both_halves(weights));
}

/* The column pass. The halves of rows[y] get the rows y and 7 - y, saturated to 16 bits. */
HR_INLINE void transform_columns(const __m256i pairs[4], __m256i rows[4]) {
    const __m256i half = _mm256_set1_epi32(1 << (HR_JPEG_COLUMN_SHIFT - 1));
    __m256i even[4];
    HR_JPEG_UNROLLED
    for (int y = 0; y < 2; y++) {
        __m256i from_04 = _mm256_add_epi32(weigh(pairs[0], 0, 4, y), half);
        __m256i from_26 = weigh(pairs[1], 2, 6, y);
        even[y] = _mm256_add_epi32(from_04, from_26);
        even[3 - y] = _mm256_sub_epi32(from_04, from_26);
    }
    HR_JPEG_UNROLLED
    for (int y = 0; y < 4; y++) {
        __m256i odd = _mm256_add_epi32(weigh(pairs[2], 1, 3, y), weigh(pairs[3], 5, 7, y));
        __m256i upper = _mm256_srai_epi32(_mm256_add_epi32(even[y], odd), HR_JPEG_COLUMN_SHIFT);
        __m256i lower = _mm256_srai_epi32(_mm256_sub_epi32(even[y], odd), HR_JPEG_COLUMN_SHIFT);
        rows[y] = _mm256_permute4x64_epi64(_mm256_packs_epi32(upper, lower), SWAP_MIDDLE_QUARTERS);
    }
}

/* The row pass, on a row in each half. It gives the samples in the order 0 1 2 3 7 6 5 4. */
HR_INLINE __m256i transform_rows(__m256i rows) {
    const __m256i offset = _mm256_set1_epi32((2 * HR_JPEG_CENTER + 1) << (HR_JPEG_ROW_SHIFT - 1));
    __m256i from_04 = weigh_for_all(_mm256_shuffle_epi32(rows, _MM_SHUFFLE(0, 0, 0, 0)), 0, 4);
    __m256i from_26 = weigh_for_all(_mm256_shuffle_epi32(rows, _MM_SHUFFLE(1, 1, 1, 1)), 2, 6);
    __m256i from_13 = weigh_for_all(_mm256_shuffle_epi32(rows, _MM_SHUFFLE(2, 2, 2, 2)), 1, 3);
    __m256i from_57 = weigh_for_all(_mm256_shuffle_epi32(rows, _MM_SHUFFLE(3, 3, 3, 3)), 5, 7);
    __m256i even = _mm256_add_epi32(_mm256_add_epi32(from_04, offset), from_26);
    __m256i odd = _mm256_add_epi32(from_13, from_57);
    return _mm256_packs_epi32(_mm256_srai_epi32(_mm256_add_epi32(even, odd), HR_JPEG_ROW_SHIFT),
                              _mm256_srai_epi32(_mm256_sub_epi32(even, odd), HR_JPEG_ROW_SHIFT));
}

HR_INLINE void store_two_rows(__m128i rows, uint8_t *first, uint8_t *second) {
    _mm_storel_epi64((__m128i *)first, rows);
    _mm_storeh_pi((__m64 *)second, _mm_castsi128_ps(rows));
}

static bool transform(const hr_jpeg_blocks *blocks) {
    const __m256i in_order =
        in_both_halves(_mm_setr_epi8(0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12));
    const hr_jpeg_blocks run = *blocks;
    __m256i excess = _mm256_setzero_si256();
    __m256i magnitudes = _mm256_setzero_si256();
    for (int i = 0; i < run.count; i++) {
        __m256i pairs[4];
        HR_JPEG_UNROLLED
        for (int k = 0; k < 4; k++) {
            __m256i values = load(run.coefficients + i * run.coefficient_step + k * VECTOR_WORDS);
            __m256i factors = load(run.quantization + k * VECTOR_WORDS);
            pairs[k] = _mm256_mullo_epi16(values, factors);
            /* A product over 2^15 rounds to zero just where it has 15 bits. */
            excess = _mm256_or_si256(excess, _mm256_mulhrs_epi16(values, factors));
        }
        __m256i rows[4];
        transform_columns(pairs, rows);
        uint8_t *samples = run.samples + i * run.sample_step;
        HR_JPEG_UNROLLED
        for (int y = 0; y < 4; y += 2) {
            magnitudes = _mm256_or_si256(magnitudes, _mm256_abs_epi16(rows[y]));
            magnitudes = _mm256_or_si256(magnitudes, _mm256_abs_epi16(rows[y + 1]));
            __m256i bytes =
                _mm256_packus_epi16(transform_rows(rows[y]), transform_rows(rows[y + 1]));
            bytes = _mm256_shuffle_epi8(bytes, in_order);
            store_two_rows(_mm256_castsi256_si128(bytes), samples + y * run.row_stride,
                           samples + (y + 1) * run.row_stride);
            store_two_rows(_mm256_extracti128_si256(bytes, 1), samples + (7 - y) * run.row_stride,
                           samples + (6 - y) * run.row_stride);
        }
    }
    return _mm256_testz_si256(excess, excess) &&
           _mm256_testz_si256(magnitudes, _mm256_set1_epi16(~HR_JPEG_MAX_MAGNITUDE));
}

HR_INLINE __m256i load_widened(const uint8_t *samples) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)samples));
}

HR_INLINE __m256i triple(__m256i values) {
    return _mm256_add_epi16(_mm256_add_epi16(values, values), values);
}

HR_INLINE __m256i blend_rows(const uint8_t *near, const uint8_t *far) {
    return _mm256_add_epi16(triple(load_widened(near)), load_widened(far));
}

/* 4:2:2 is 4:2:0 with a row that blends with itself, and other rounding. */
static void upsample_across(const uint8_t *near, const uint8_t *far, int count, uint8_t *output) {
    const __m256i left_bias = _mm256_set1_epi16(far ? 8 : 4);
    const __m256i right_bias = _mm256_set1_epi16(far ? 7 : 8);
    far = far ? far : near;
    for (int x = 0; x < count; x += VECTOR_WORDS) {
        __m256i own = triple(blend_rows(near + x, far + x));
        __m256i left = _mm256_add_epi16(blend_rows(near + x - 1, far + x - 1), left_bias);
        __m256i right = _mm256_add_epi16(blend_rows(near + x + 1, far + x + 1), right_bias);
        left = _mm256_srli_epi16(_mm256_add_epi16(own, left), 4);
        right = _mm256_srli_epi16(_mm256_add_epi16(own, right), 4);
        _mm256_storeu_si256((__m256i *)(output + 2 * x),
                            _mm256_or_si256(left, _mm256_slli_epi16(right, 8)));
    }
}

static void upsample_down(const uint8_t *near, const uint8_t *far, int32_t y, int count,
                          uint8_t *output) {
    const __m256i bias = _mm256_set1_epi16(1 + (y & 1));
    for (int x = 0; x < count; x += VECTOR_WORDS) {
        __m256i words = _mm256_srli_epi16(_mm256_add_epi16(blend_rows(near + x, far + x), bias), 2);
        _mm_storeu_si128(
            (__m128i *)(output + x),
            _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1)));
    }
}

HR_INLINE __m256i green_from(__m256i chroma_pairs) {
    __m256i weights = _mm256_set1_epi32(pair_of(HR_JPEG_SHORT_GREEN_CB, HR_JPEG_SHORT_GREEN_CR));
    __m256i sums = _mm256_add_epi32(_mm256_madd_epi16(chroma_pairs, weights),
                                    _mm256_set1_epi32(1 << (HR_JPEG_SHORT_BITS - 1)));
    return _mm256_srai_epi32(sums, HR_JPEG_SHORT_BITS);
}

HR_INLINE __m256i add_chroma(__m256i luma, __m256i chroma, int16_t fraction) {
    return _mm256_add_epi16(_mm256_add_epi16(luma, chroma),
                            _mm256_mulhrs_epi16(chroma, _mm256_set1_epi16(fraction)));
}

HR_INLINE void convert_words(__m256i luma, __m256i cb, __m256i cr, __m256i rgb[3]) {
    cb = _mm256_sub_epi16(cb, _mm256_set1_epi16(HR_JPEG_CENTER));
    cr = _mm256_sub_epi16(cr, _mm256_set1_epi16(HR_JPEG_CENTER));
    __m256i green = _mm256_packs_epi32(green_from(_mm256_unpacklo_epi16(cb, cr)),
                                       green_from(_mm256_unpackhi_epi16(cb, cr)));
    rgb[0] = add_chroma(luma, cr, HR_JPEG_SHORT_RED);
    rgb[1] = _mm256_add_epi16(luma, green);
    rgb[2] = add_chroma(luma, cb, HR_JPEG_SHORT_BLUE);
}

/* Sixteen pixels fill three runs of 16 bytes, and a channel has each place in just one of them.
 * So one shuffle puts a channel's bytes in their places, and each run selects among the three. */
HR_INLINE void store_interleaved(__m256i first, __m256i second, __m256i third, uint8_t *pixels) {
    const __m128i order = _mm_setr_epi8(0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5);
    const __m128i thirds = _mm_setr_epi8(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0);
    const __m256i at_1 = in_both_halves(_mm_cmpeq_epi8(thirds, _mm_set1_epi8(1)));
    const __m256i at_2 = in_both_halves(_mm_cmpeq_epi8(thirds, _mm_set1_epi8(2)));
    __m256i placed[3] = {
        _mm256_shuffle_epi8(first, in_both_halves(order)),
        _mm256_shuffle_epi8(second, in_both_halves(_mm_alignr_epi8(order, order, 15))),
        _mm256_shuffle_epi8(third, in_both_halves(_mm_alignr_epi8(order, order, 14))),
    };
    HR_JPEG_UNROLLED
    for (int run = 0; run < 3; run++) {
        __m256i bytes = _mm256_blendv_epi8(placed[run], placed[(run + 1) % 3], at_1);
        bytes = _mm256_blendv_epi8(bytes, placed[(run + 2) % 3], at_2);
        _mm256_storeu2_m128i((__m128i *)pixels + 3 + run, (__m128i *)pixels + run, bytes);
    }
}

HR_INLINE void convert_vector(const uint8_t *const rows[3], int x, bool is_bgr, uint8_t *pixels) {
    const __m256i zero = _mm256_setzero_si256();
    __m256i luma = load(rows[0] + x);
    __m256i cb = load(rows[1] + x);
    __m256i cr = load(rows[2] + x);
    __m256i low[3];
    __m256i high[3];
    convert_words(_mm256_unpacklo_epi8(luma, zero), _mm256_unpacklo_epi8(cb, zero),
                  _mm256_unpacklo_epi8(cr, zero), low);
    convert_words(_mm256_unpackhi_epi8(luma, zero), _mm256_unpackhi_epi8(cb, zero),
                  _mm256_unpackhi_epi8(cr, zero), high);
    __m256i red = _mm256_packus_epi16(low[0], high[0]);
    __m256i green = _mm256_packus_epi16(low[1], high[1]);
    __m256i blue = _mm256_packus_epi16(low[2], high[2]);
    store_interleaved(is_bgr ? blue : red, green, is_bgr ? red : blue, pixels + 3 * x);
}

static void convert(const uint8_t *const rows[3], int count, hr_color color, uint8_t *pixels) {
    if (count < VECTOR_BYTES || color == HR_COLOR_YCBCR) {
        hr_jpeg_routines_reference.convert(rows, count, color, pixels);
        return;
    }
    const uint8_t *const planes[3] = {rows[0], rows[1], rows[2]};
    for (int x = 0; x < count; x += VECTOR_BYTES) {
        /* The last vector overlaps the one before it. */
        convert_vector(planes, HR_MIN(x, count - VECTOR_BYTES), color == HR_COLOR_BGR, pixels);
    }
}

const hr_jpeg_routines hr_jpeg_routines_avx2 = {
    .unstuff = unstuff,
    .skip_in_lanes = hr_jpeg_skip_in_lanes,
    .decode_in_lanes = hr_jpeg_decode_in_lanes,
    .start_band = hr_jpeg_start_band,
    .refine_band = hr_jpeg_refine_band,
    .transform = transform,
    .upsample_across = upsample_across,
    .upsample_down = upsample_down,
    .convert = convert,
};
