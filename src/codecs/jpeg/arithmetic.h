/* From coefficients to pixels, with libjpeg-turbo's default results, for the CPU and the GPU.
 *
 * A block is dequantised, transformed down its columns with HR_JPEG_COLUMN_SHIFT, then along its
 * rows with HR_JPEG_ROW_SHIFT, and hr_jpeg_sample() gives its samples.
 *
 * libjpeg-turbo's vector code keeps the dequantised values, the results of the column pass and
 * the sums of two of either in 16 bits, and what it makes of an overflow depends on the processor.
 * So our decoders decline a block unless all of both kinds pass hr_jpeg_in_range(). No encoder's
 * output comes near that limit, and within it nothing here overflows. Samples saturate, as they do
 * in that vector code. */
#ifndef HR_CODECS_JPEG_ARITHMETIC_H
#define HR_CODECS_JPEG_ARITHMETIC_H

#include "base/common.h"

#define HR_JPEG_BLOCK_SIDE 8
#define HR_JPEG_BLOCK_VALUES 64

/* Where each coefficient of the stream goes in a block: row * 8 + column. */
/* clang-format off */
#define HR_JPEG_ZIGZAG {                                                                           \
     0,  1,  8, 16,  9,  2,  3, 10, 17, 24, 32, 25, 18, 11,  4,  5,                                \
    12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13,  6,  7, 14, 21, 28,                                \
    35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,                                \
    58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63 }
/* clang-format on */

#define HR_JPEG_MAX_MAGNITUDE 16383

HR_INLINE bool hr_jpeg_in_range(int32_t value) {
    return value >= -HR_JPEG_MAX_MAGNITUDE && value <= HR_JPEG_MAX_MAGNITUDE;
}

enum {
    HR_JPEG_IDCT_BITS = 13,    /* fractional, in the factors below */
    HR_JPEG_COLUMN_SHIFT = 11, /* leaves two fractional bits */
    HR_JPEG_ROW_SHIFT = 18,    /* removes them, and the gain of 8 that the two passes have */
    HR_JPEG_CENTER = 128,
};

/* The factors of the Loeffler-Ligtenberg-Moschytz transform, named after the inputs whose sum they
 * multiply. With c(k) = sqrt(2) cos(k pi / 16), they are: */
enum {
    HR_JPEG_IDCT_26 = 4433,   /* c6 */
    HR_JPEG_IDCT_2 = 6270,    /* c2 - c6 */
    HR_JPEG_IDCT_6 = -15137,  /* -c2 - c6 */
    HR_JPEG_IDCT_1357 = 9633, /* c3 */
    HR_JPEG_IDCT_1 = 12299,   /* c1 + c3 - c5 - c7 */
    HR_JPEG_IDCT_3 = 25172,   /* c1 + c3 + c5 - c7 */
    HR_JPEG_IDCT_5 = 16819,   /* c1 + c3 - c5 + c7 */
    HR_JPEG_IDCT_7 = 2446,    /* -c1 + c3 + c5 - c7 */
    HR_JPEG_IDCT_17 = -7373,  /* c7 - c3 */
    HR_JPEG_IDCT_35 = -20995, /* -c1 - c3 */
    HR_JPEG_IDCT_37 = -16069, /* -c3 - c5 */
    HR_JPEG_IDCT_15 = -3196,  /* c5 - c3 */
};

/* One 8-point inverse transform, in place, of values that are in range. */
HR_INLINE void hr_jpeg_idct_pass(int32_t values[HR_JPEG_BLOCK_SIDE], int shift) {
    int32_t half = 1 << (shift - 1);
    int32_t sum_04 = (values[0] + values[4]) * (1 << HR_JPEG_IDCT_BITS) + half;
    int32_t difference_04 = (values[0] - values[4]) * (1 << HR_JPEG_IDCT_BITS) + half;
    int32_t term_26 = (values[2] + values[6]) * HR_JPEG_IDCT_26;
    int32_t term_2 = term_26 + values[2] * HR_JPEG_IDCT_2;
    int32_t term_6 = term_26 + values[6] * HR_JPEG_IDCT_6;
    int32_t even[4] = {sum_04 + term_2, difference_04 + term_6, difference_04 - term_6,
                       sum_04 - term_2};

    int32_t term_1357 = (values[1] + values[3] + values[5] + values[7]) * HR_JPEG_IDCT_1357;
    int32_t term_15 = term_1357 + (values[1] + values[5]) * HR_JPEG_IDCT_15;
    int32_t term_37 = term_1357 + (values[3] + values[7]) * HR_JPEG_IDCT_37;
    int32_t term_17 = (values[1] + values[7]) * HR_JPEG_IDCT_17;
    int32_t term_35 = (values[3] + values[5]) * HR_JPEG_IDCT_35;
    int32_t odd[4] = {values[1] * HR_JPEG_IDCT_1 + term_17 + term_15,
                      values[3] * HR_JPEG_IDCT_3 + term_35 + term_37,
                      values[5] * HR_JPEG_IDCT_5 + term_35 + term_15,
                      values[7] * HR_JPEG_IDCT_7 + term_17 + term_37};

    for (int i = 0; i < 4; i++) {
        values[i] = (even[i] + odd[i]) >> shift;
        values[HR_JPEG_BLOCK_SIDE - 1 - i] = (even[i] - odd[i]) >> shift;
    }
}

HR_INLINE uint8_t hr_jpeg_saturate(int32_t value) {
    return (uint8_t)HR_CLAMP(value, 0, UINT8_MAX);
}

/* From a result of the row pass. */
HR_INLINE uint8_t hr_jpeg_sample(int32_t value) {
    return hr_jpeg_saturate(value + HR_JPEG_CENTER);
}

/* Upsampling. Along a halved axis, the pixel at `position` in the image blends the chroma sample
 * that it lies in, position / 2, with the next nearest, which this gives. `samples` is the extent
 * of the chroma plane, half the image's rounded up: the padding of edge blocks is never read. */
HR_INLINE int32_t hr_jpeg_far_sample(int32_t position, int32_t samples) {
    int32_t far = (position >> 1) + (position & 1 ? 1 : -1);
    return HR_CLAMP(far, 0, samples - 1);
}

/* False where chroma is halved across and is at most two samples wide. Such an image is not blended
 * along either axis: each pixel takes the sample that it lies in. */
HR_INLINE bool hr_jpeg_blends_chroma(int32_t width, int32_t luma_across) {
    return luma_across == 1 || HR_DIVIDE_UP(width, 2) > 2;
}

HR_INLINE int32_t hr_jpeg_blend(int32_t near, int32_t far) {
    return 3 * near + far;
}

/* 4:2:2. The rounding alternates from pixel to pixel, so that it has no bias. */
HR_INLINE uint8_t hr_jpeg_upsample_h2v1(int32_t near, int32_t far, int32_t x) {
    return (uint8_t)((hr_jpeg_blend(near, far) + 1 + (x & 1)) >> 2);
}

/* 4:4:0. */
HR_INLINE uint8_t hr_jpeg_upsample_h1v2(int32_t near, int32_t far, int32_t y) {
    return (uint8_t)((hr_jpeg_blend(near, far) + 1 + (y & 1)) >> 2);
}

/* 4:2:0. Each column is hr_jpeg_blend() of its samples in the near and the far row. */
HR_INLINE uint8_t hr_jpeg_upsample_h2v2(int32_t near_column, int32_t far_column, int32_t x) {
    return (uint8_t)((hr_jpeg_blend(near_column, far_column) + 8 - (x & 1)) >> 4);
}

/* JFIF's full-range BT.601. */
enum {
    HR_JPEG_COLOR_BITS = 16,       /* fractional */
    HR_JPEG_RED_PER_CR = 91881,    /* 1.402 */
    HR_JPEG_GREEN_PER_CB = -22554, /* -0.34414 */
    HR_JPEG_GREEN_PER_CR = -46802, /* -0.71414 */
    HR_JPEG_BLUE_PER_CB = 116130,  /* 1.772 */
};

typedef struct hr_jpeg_rgb {
    uint8_t red, green, blue;
} hr_jpeg_rgb;

HR_INLINE uint8_t hr_jpeg_add_chroma(int32_t luma, int32_t chroma) {
    int32_t half = 1 << (HR_JPEG_COLOR_BITS - 1);
    return hr_jpeg_saturate(luma + ((chroma + half) >> HR_JPEG_COLOR_BITS));
}

/* From three samples, each 0 to 255. */
HR_INLINE hr_jpeg_rgb hr_jpeg_to_rgb(int32_t luma, int32_t cb, int32_t cr) {
    cb -= HR_JPEG_CENTER;
    cr -= HR_JPEG_CENTER;
    hr_jpeg_rgb rgb = {
        hr_jpeg_add_chroma(luma, cr * HR_JPEG_RED_PER_CR),
        hr_jpeg_add_chroma(luma, cb * HR_JPEG_GREEN_PER_CB + cr * HR_JPEG_GREEN_PER_CR),
        hr_jpeg_add_chroma(luma, cb * HR_JPEG_BLUE_PER_CB),
    };
    return rgb;
}

#endif
