#include <arm_neon.h>

#include "kernels/filters/blur.h"

HR_INLINE void accumulate(uint32x4_t *sums, uint16x8_t values, uint16_t weight) {
    sums[0] = vmlal_n_u16(sums[0], vget_low_u16(values), weight);
    sums[1] = vmlal_high_n_u16(sums[1], values, weight);
}

HR_INLINE uint8x8_t narrow(const uint32x4_t *sums) {
    uint16x4_t low = vrshrn_n_u32(sums[0], HR_BLUR_FRACTION_BITS);
    return vmovn_u16(vrshrn_high_n_u32(low, sums[1], HR_BLUR_FRACTION_BITS));
}

void hr_blur_line_neon(const hr_blur_taps *taps, const uint8_t *const *lines, uint8_t *out,
                       int64_t count) {
    int64_t vector_size = sizeof(uint8x16_t);
    for (int64_t next = 0; next < count; next += vector_size) {
        /* The last vector overlaps the one before it. */
        int64_t start = HR_MIN(next, count - vector_size);
        uint32x4_t low_sums[] = {vdupq_n_u32(0), vdupq_n_u32(0)};
        uint32x4_t high_sums[] = {vdupq_n_u32(0), vdupq_n_u32(0)};
        for (int32_t distance = 0; distance <= taps->radius; distance++) {
            uint8x16_t before = vld1q_u8(lines[-distance] + start);
            uint8x16_t after = vld1q_u8(lines[distance] + start);
            uint16_t weight = taps->weights[distance];
            accumulate(low_sums, vaddl_u8(vget_low_u8(before), vget_low_u8(after)), weight);
            accumulate(high_sums, vaddl_high_u8(before, after), weight);
        }
        vst1q_u8(out + start, vcombine_u8(narrow(low_sums), narrow(high_sums)));
    }
}
