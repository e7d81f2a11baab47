#include "codecs/jpeg/cpu/routines.h"

#include "base/cpu.h"
#include "codecs/jpeg/markers.h"
#include "kernels/color.h"

static void unstuff(hr_jpeg_copy *copy) {
    while (copy->from < copy->end) {
        size_t left = copy->end - copy->from;
        const uint8_t *mark = memchr(copy->from, HR_JPEG_MARK, left);
        size_t plain = mark ? (size_t)(mark - copy->from) : left;
        memcpy(copy->to, copy->from, plain);
        copy->from += plain;
        copy->to += plain;
        if (!mark || mark[1] != 0) {
            return;
        }
        *copy->to++ = HR_JPEG_MARK;
        copy->from += 2;
    }
}

static bool all_in_range(const int32_t values[HR_JPEG_BLOCK_SIDE]) {
    bool in_range = true;
    for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
        in_range &= hr_jpeg_in_range(values[i]);
    }
    return in_range;
}

static bool transform_block(const int16_t *coefficients, const int16_t *quantization,
                            uint8_t *samples, int64_t row_stride) {
    int32_t columns[HR_JPEG_BLOCK_SIDE][HR_JPEG_BLOCK_SIDE];
    for (int x = 0; x < HR_JPEG_BLOCK_SIDE; x++) {
        for (int y = 0; y < HR_JPEG_BLOCK_SIDE; y++) {
            int slot = hr_jpeg_slot(y * HR_JPEG_BLOCK_SIDE + x);
            columns[x][y] = coefficients[slot] * quantization[slot];
        }
        if (!all_in_range(columns[x])) {
            return false;
        }
        hr_jpeg_idct_pass(columns[x], HR_JPEG_COLUMN_SHIFT);
        if (!all_in_range(columns[x])) {
            return false;
        }
    }
    for (int y = 0; y < HR_JPEG_BLOCK_SIDE; y++) {
        int32_t row[HR_JPEG_BLOCK_SIDE];
        for (int x = 0; x < HR_JPEG_BLOCK_SIDE; x++) {
            row[x] = columns[x][y];
        }
        hr_jpeg_idct_pass(row, HR_JPEG_ROW_SHIFT);
        for (int x = 0; x < HR_JPEG_BLOCK_SIDE; x++) {
            samples[y * row_stride + x] = hr_jpeg_sample(row[x]);
        }
    }
    return true;
}

static bool transform(const hr_jpeg_blocks *blocks) {
    for (int i = 0; i < blocks->count; i++) {
        if (!transform_block(blocks->coefficients + i * blocks->coefficient_step,
                             blocks->quantization, blocks->samples + i * blocks->sample_step,
                             blocks->row_stride)) {
            return false;
        }
    }
    return true;
}

static void upsample_across(const uint8_t *near, const uint8_t *far, int count, uint8_t *output) {
    for (int x = 0; x < 2 * count; x++) {
        int own = x / 2;
        int other = x % 2 ? own + 1 : own - 1;
        output[x] = far ? hr_jpeg_upsample_h2v2(hr_jpeg_blend(near[own], far[own]),
                                                hr_jpeg_blend(near[other], far[other]), x)
                        : hr_jpeg_upsample_h2v1(near[own], near[other], x);
    }
}

static void upsample_down(const uint8_t *near, const uint8_t *far, int32_t y, int count,
                          uint8_t *output) {
    for (int x = 0; x < count; x++) {
        output[x] = hr_jpeg_upsample_h1v2(near[x], far[x], y);
    }
}

static void convert(const uint8_t *const rows[3], int count, hr_color color, uint8_t *pixels) {
    for (int x = 0; x < count; x++) {
        hr_jpeg_rgb rgb = hr_jpeg_to_rgb(rows[0][x], rows[1][x], rows[2][x]);
        hr_store_color(pixels + 3 * x, color, rgb.red, rgb.green, rgb.blue);
    }
}

const hr_jpeg_routines hr_jpeg_routines_reference = {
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

const hr_jpeg_routines *hr_jpeg_best_routines(void) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        return &hr_jpeg_routines_avx2;
    }
#elif defined(__aarch64__)
    if (hr_cpu_features() & HR_CPU_NEON) {
        return &hr_jpeg_routines_neon;
    }
#endif
    return &hr_jpeg_routines_reference;
}
