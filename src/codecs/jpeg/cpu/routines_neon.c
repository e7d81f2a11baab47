#include <arm_neon.h>

#include "codecs/jpeg/cpu/routines.h"
#include "codecs/jpeg/cpu/weights.h"

enum {
    VECTOR_BYTES = 16,
    VECTOR_WORDS = 8,
};

/* The C library's memchr() and memcpy() are vector code already. */
static void unstuff(hr_jpeg_copy *copy) {
    hr_jpeg_routines_reference.unstuff(copy);
}

/* Of inputs `first`, `first` + 2 and so on, for one output. */
HR_INLINE int32x4_t weigh(const int16x4_t inputs[HR_JPEG_BLOCK_SIDE], int first, int output) {
    int32x4_t sum = vmull_n_s16(inputs[first], hr_jpeg_idct_weights[first][output]);
    HR_JPEG_UNROLLED
    for (int i = first + 2; i < HR_JPEG_BLOCK_SIDE; i += 2) {
        sum = vmlal_n_s16(sum, inputs[i], hr_jpeg_idct_weights[i][output]);
    }
    return sum;
}

/* The column pass of four columns, in place, saturated to 16 bits. */
HR_INLINE void transform_columns(int16x4_t rows[HR_JPEG_BLOCK_SIDE]) {
    int32x4_t even[4];
    int32x4_t odd[4];
    HR_JPEG_UNROLLED
    for (int y = 0; y < 4; y++) {
        even[y] = weigh(rows, 0, y);
        odd[y] = weigh(rows, 1, y);
    }
    HR_JPEG_UNROLLED
    for (int y = 0; y < 4; y++) {
        rows[y] = vqrshrn_n_s32(vaddq_s32(even[y], odd[y]), HR_JPEG_COLUMN_SHIFT);
        rows[7 - y] = vqrshrn_n_s32(vsubq_s32(even[y], odd[y]), HR_JPEG_COLUMN_SHIFT);
    }
}

/* Of four values of a row, from the columns that are named, for the first four outputs. */
HR_INLINE int32x4_t weigh_for_all(int16x4_t values, int a, int b, int c, int d) {
    int32x4_t sum = vmull_lane_s16(vld1_s16(hr_jpeg_idct_weights[a]), values, 0);
    sum = vmlal_lane_s16(sum, vld1_s16(hr_jpeg_idct_weights[b]), values, 1);
    sum = vmlal_lane_s16(sum, vld1_s16(hr_jpeg_idct_weights[c]), values, 2);
    return vmlal_lane_s16(sum, vld1_s16(hr_jpeg_idct_weights[d]), values, 3);
}

HR_INLINE uint8x8_t transform_row(int16x4_t even_columns, int16x4_t odd_columns) {
    int32x4_t even = weigh_for_all(even_columns, 0, 4, 2, 6);
    int32x4_t odd = weigh_for_all(odd_columns, 1, 3, 5, 7);
    int16x8_t high_halves = vcombine_s16(vaddhn_s32(even, odd), vrev64_s16(vsubhn_s32(even, odd)));
    int8x8_t values = vqrshrn_n_s16(high_halves, HR_JPEG_ROW_SHIFT - 16);
    return vadd_u8(vreinterpret_u8_s8(values), vdup_n_u8(HR_JPEG_CENTER));
}

static bool transform(const hr_jpeg_blocks *blocks) {
    static const int row_pairs[4][2] = {{0, 4}, {2, 6}, {1, 3}, {5, 7}};
    const hr_jpeg_blocks run = *blocks;
    int16x8_t excess = vdupq_n_s16(0);
    int16x8_t largest = vdupq_n_s16(0);
    for (int i = 0; i < run.count; i++) {
        const int16_t *coefficients = run.coefficients + i * run.coefficient_step;
        int16x4_t even_columns[HR_JPEG_BLOCK_SIDE];
        int16x4_t odd_columns[HR_JPEG_BLOCK_SIDE];
        HR_JPEG_UNROLLED
        for (int pair = 0; pair < 4; pair++) {
            int16x8x2_t values = vld2q_s16(coefficients + pair * 2 * VECTOR_WORDS);
            int16x8x2_t factors = vld2q_s16(run.quantization + pair * 2 * VECTOR_WORDS);
            HR_JPEG_UNROLLED
            for (int k = 0; k < 2; k++) {
                int16x8_t row = vmulq_s16(values.val[k], factors.val[k]);
                even_columns[row_pairs[pair][k]] = vget_low_s16(row);
                odd_columns[row_pairs[pair][k]] = vget_high_s16(row);
                /* A product over 2^15 rounds to zero just where it has 15 bits. */
                excess = vorrq_s16(excess, vqrdmulhq_s16(values.val[k], factors.val[k]));
            }
        }
        transform_columns(even_columns);
        transform_columns(odd_columns);
        HR_JPEG_UNROLLED
        for (int y = 0; y < HR_JPEG_BLOCK_SIDE; y++) {
            largest = vmaxq_s16(largest, vqabsq_s16(vcombine_s16(even_columns[y], odd_columns[y])));
            vst1_u8(run.samples + i * run.sample_step + y * run.row_stride,
                    transform_row(even_columns[y], odd_columns[y]));
        }
    }
    return vmaxvq_u16(vreinterpretq_u16_s16(excess)) == 0 &&
           vmaxvq_s16(largest) <= HR_JPEG_MAX_MAGNITUDE;
}

HR_INLINE uint16x8_t blend_rows(const uint8_t *near, const uint8_t *far) {
    return vmlal_u8(vmovl_u8(vld1_u8(far)), vld1_u8(near), vdup_n_u8(3));
}

/* 4:2:2 is 4:2:0 with a row that blends with itself, and other rounding. */
static void upsample_across(const uint8_t *near, const uint8_t *far, int count, uint8_t *output) {
    const uint16x8_t left_bias = vdupq_n_u16(far ? 8 : 4);
    const uint16x8_t right_bias = vdupq_n_u16(far ? 7 : 8);
    far = far ? far : near;
    for (int x = 0; x < count; x += VECTOR_WORDS) {
        uint16x8_t own = blend_rows(near + x, far + x);
        uint16x8_t left = vaddq_u16(blend_rows(near + x - 1, far + x - 1), left_bias);
        uint16x8_t right = vaddq_u16(blend_rows(near + x + 1, far + x + 1), right_bias);
        uint8x8x2_t both = {{vshrn_n_u16(vmlaq_n_u16(left, own, 3), 4),
                             vshrn_n_u16(vmlaq_n_u16(right, own, 3), 4)}};
        vst2_u8(output + 2 * x, both);
    }
}

static void upsample_down(const uint8_t *near, const uint8_t *far, int32_t y, int count,
                          uint8_t *output) {
    const uint16x8_t bias = vdupq_n_u16(1 + (y & 1));
    for (int x = 0; x < count; x += VECTOR_WORDS) {
        vst1_u8(output + x, vshrn_n_u16(vaddq_u16(blend_rows(near + x, far + x), bias), 2));
    }
}

HR_INLINE int16x4_t green_from(int16x4_t cb, int16x4_t cr) {
    int32x4_t sum = vmull_n_s16(cb, HR_JPEG_SHORT_GREEN_CB);
    return vrshrn_n_s32(vmlal_n_s16(sum, cr, HR_JPEG_SHORT_GREEN_CR), HR_JPEG_SHORT_BITS);
}

HR_INLINE uint8x8_t add_chroma(int16x8_t luma, int16x8_t chroma, int16_t fraction) {
    return vqmovun_s16(vaddq_s16(vaddq_s16(luma, chroma), vqrdmulhq_n_s16(chroma, fraction)));
}

HR_INLINE int16x8_t load_less(const uint8_t *samples, uint8_t offset) {
    return vreinterpretq_s16_u16(vsubl_u8(vld1_u8(samples), vdup_n_u8(offset)));
}

HR_INLINE uint8x8x3_t convert_words(const uint8_t *const rows[3], int x) {
    int16x8_t luma = load_less(rows[0] + x, 0);
    int16x8_t cb = load_less(rows[1] + x, HR_JPEG_CENTER);
    int16x8_t cr = load_less(rows[2] + x, HR_JPEG_CENTER);
    int16x8_t green = vcombine_s16(green_from(vget_low_s16(cb), vget_low_s16(cr)),
                                   green_from(vget_high_s16(cb), vget_high_s16(cr)));
    return (uint8x8x3_t){{add_chroma(luma, cr, HR_JPEG_SHORT_RED),
                          vqmovun_s16(vaddq_s16(luma, green)),
                          add_chroma(luma, cb, HR_JPEG_SHORT_BLUE)}};
}

static void convert(const uint8_t *const rows[3], int count, hr_color color, uint8_t *pixels) {
    if (count < VECTOR_BYTES || color == HR_COLOR_YCBCR) {
        hr_jpeg_routines_reference.convert(rows, count, color, pixels);
        return;
    }
    const uint8_t *const planes[3] = {rows[0], rows[1], rows[2]};
    bool is_bgr = color == HR_COLOR_BGR;
    for (int next = 0; next < count; next += VECTOR_BYTES) {
        /* The last vector overlaps the one before it. */
        int x = HR_MIN(next, count - VECTOR_BYTES);
        uint8x8x3_t low = convert_words(planes, x);
        uint8x8x3_t high = convert_words(planes, x + VECTOR_WORDS);
        uint8x16_t red = vcombine_u8(low.val[0], high.val[0]);
        uint8x16_t green = vcombine_u8(low.val[1], high.val[1]);
        uint8x16_t blue = vcombine_u8(low.val[2], high.val[2]);
        uint8x16x3_t channels = {{is_bgr ? blue : red, green, is_bgr ? red : blue}};
        vst3q_u8(pixels + 3 * x, channels);
    }
}

const hr_jpeg_routines hr_jpeg_routines_neon = {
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
