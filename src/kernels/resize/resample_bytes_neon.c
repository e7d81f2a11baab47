#include <arm_neon.h>

#include "kernels/resize/resample_bytes.h"

#define ROW_RUN 16   /* values */
#define COLUMN_RUN 2 /* pixels */

static void blend_row_run(const hr_row_blend *blend, int64_t index, int16_t *out) {
    const int32x4_t half = vdupq_n_s32(HR_ROW_HALF);
    int32x4_t sums[4] = {half, half, half, half};
    for (int32_t tap = 0; tap < blend->taps; tap++) {
        int16_t weight = blend->weights[tap];
        uint8x16_t bytes = vld1q_u8(blend->in + tap * blend->pitch + index);
        int16x8_t left = vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(bytes)));
        int16x8_t right = vreinterpretq_s16_u16(vmovl_high_u8(bytes));
        sums[0] = vmlal_n_s16(sums[0], vget_low_s16(left), weight);
        sums[1] = vmlal_high_n_s16(sums[1], left, weight);
        sums[2] = vmlal_n_s16(sums[2], vget_low_s16(right), weight);
        sums[3] = vmlal_high_n_s16(sums[3], right, weight);
    }
    int16x8x2_t results = {{
        vshrn_high_n_s32(vshrn_n_s32(sums[0], HR_ROW_SHIFT), sums[1], HR_ROW_SHIFT),
        vshrn_high_n_s32(vshrn_n_s32(sums[2], HR_ROW_SHIFT), sums[3], HR_ROW_SHIFT),
    }};
    vst1q_s16_x2(out + index, results);
}

static void blend_rows(hr_row_blend blend, int16_t *out) {
    if (blend.count < ROW_RUN) {
        hr_blenders_reference.blend_rows(blend, out);
        return;
    }
    for (int64_t next = 0; next < blend.count; next += ROW_RUN) {
        /* The last run overlaps the one before it. */
        blend_row_run(&blend, HR_MIN(next, blend.count - ROW_RUN), out);
    }
}

/* Closes the gaps between two pixels that have four bytes each, by the channels less one. */
static const uint8_t close_gaps[HR_STORE_MAX_CHANNELS][8] = {
    {0, 4},
    {0, 1, 4, 5},
    {0, 1, 2, 4, 5, 6},
    {0, 1, 2, 3, 4, 5, 6, 7},
};

/* The sums of one pixel: a vector for each row, and a lane for each channel. */
HR_INLINE int32x4x2_t blend_pixel(const hr_column_blend *blend, int64_t x) {
    const int16_t *weights = blend->weights + x * hr_fixed_stride(blend->taps);
    int64_t index = ((int64_t)blend->first[x] - blend->first_column) * blend->channels;
    int32x4_t upper = vdupq_n_s32(HR_COLUMN_HALF);
    int32x4_t lower = upper;
    for (int32_t tap = 0; tap < blend->taps; tap++) {
        upper = vmlal_n_s16(upper, vld1_s16(blend->in[0] + index), weights[tap]);
        lower = vmlal_n_s16(lower, vld1_s16(blend->in[1] + index), weights[tap]);
        index += blend->channels;
    }
    return (int32x4x2_t){{upper, lower}};
}

HR_INLINE uint8x8_t round_to_bytes(int32x4_t left, int32x4_t right) {
    int16x8_t high_halves = vshrn_high_n_s32(vshrn_n_s32(left, 16), right, 16);
    return vqshrun_n_s16(high_halves, HR_COLUMN_SHIFT - 16);
}

static void blend_columns(hr_column_blend blend) {
    if (blend.count < COLUMN_RUN) {
        hr_blenders_reference.blend_columns(blend);
        return;
    }
    uint8x8_t closing = vld1_u8(close_gaps[blend.channels - 1]);
    for (int64_t next = 0; next < blend.count; next += COLUMN_RUN) {
        int64_t x = HR_MIN(next, blend.count - COLUMN_RUN);
        int32x4x2_t left = blend_pixel(&blend, x);
        int32x4x2_t right = blend_pixel(&blend, x + 1);
        for (int row = 0; row < 2; row++) {
            uint8x8_t bytes = round_to_bytes(left.val[row], right.val[row]);
            vst1_u8(blend.out[row] + x * blend.channels, vtbl1_u8(bytes, closing));
        }
    }
}

const hr_blenders hr_blenders_neon = {blend_rows, blend_columns};
