#include <arm_neon.h>

#include "kernels/store/store_simd.h"

HR_INLINE void store_vector(void *output, hr_dtype dtype, int64_t index, float32x4_t low,
                            float32x4_t high) {
    if (dtype == HR_FLOAT32) {
        vst1q_f32((float *)output + index, low);
        vst1q_f32((float *)output + index + 4, high);
    } else if (dtype == HR_FLOAT16) {
        float16x8_t halves = vcvt_high_f16_f32(vcvt_f16_f32(low), high);
        vst1q_u16((uint16_t *)output + index, vreinterpretq_u16_f16(halves));
    } else {
        uint16x8_t rounded = vqmovn_high_u32(vqmovn_u32(vcvtaq_u32_f32(low)), vcvtaq_u32_f32(high));
        vst1_u8((uint8_t *)output + index, vqmovn_u16(rounded));
    }
}

/* Reads no further than the run, which is eight bytes for each channel. */
HR_INLINE uint8x16x2_t load_run(const uint8_t *run, int channels) {
    uint8x8_t parts[HR_STORE_MAX_CHANNELS];
    for (int part = 0; part < HR_STORE_MAX_CHANNELS; part++) {
        parts[part] = vld1_u8(run + HR_MIN(part, channels - 1) * HR_STORE_RUN);
    }
    return (uint8x16x2_t){{vcombine_u8(parts[0], parts[1]), vcombine_u8(parts[2], parts[3])}};
}

HR_INLINE float32x4_t scale(uint16x4_t values, float32x4_t multiply, float32x4_t add) {
    return vaddq_f32(vmulq_f32(vcvtq_f32_u32(vmovl_u16(values)), multiply), add);
}

HR_INLINE void store_runs(hr_store store, const hr_store_lanes *restrict lanes, hr_dtype dtype,
                          int vector, void *output, const uint8_t *pixels) {
    int lane = vector * HR_STORE_RUN;
    int32x4x2_t wide = vld1q_s32_x2(&lanes->source[lane]);
    uint8x8_t source = vqmovun_s16(vmovn_high_s32(vmovn_s32(wide.val[0]), wide.val[1]));
    float32x4x2_t multiply = vld1q_f32_x2(&lanes->multiply[lane]);
    float32x4x2_t add = vld1q_f32_x2(&lanes->add[lane]);
    for (int64_t next = 0; next < store.window.width; next += HR_STORE_RUN) {
        /* The last run overlaps the one before it. */
        int64_t x = HR_MIN(next, store.window.width - HR_STORE_RUN);
        uint8x16x2_t run = load_run(pixels + x * store.channels, store.channels);
        uint16x8_t values = vmovl_u8(vqtbl2_u8(run, source));
        store_vector(output, dtype, hr_store_run_index(&store, lanes, x, vector),
                     scale(vget_low_u16(values), multiply.val[0], add.val[0]),
                     scale(vget_high_u16(values), multiply.val[1], add.val[1]));
    }
}

void hr_store_row_neon(const hr_store *store, const hr_store_lanes *lanes, void *output,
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
