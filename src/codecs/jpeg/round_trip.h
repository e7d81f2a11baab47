/* The pixels that libjpeg-turbo gives back for an RGB image that it has compressed at its defaults
 * (4:2:0, the standard tables). Entropy coding loses nothing, so it is left out.
 *
 * The image becomes three planes, padded to whole MCUs. Each block of them is transformed,
 * quantised and transformed back, and the decoder's arithmetic makes pixels of the planes. */
#ifndef HR_CODECS_JPEG_ROUND_TRIP_H
#define HR_CODECS_JPEG_ROUND_TRIP_H

#include "codecs/jpeg/arithmetic.h"
#include "kernels/color.h"
#include "kernels/move/cells.h"

#define HR_TRIP_MCU_SIDE 16
#define HR_TRIP_PLANES 3

/* On the GPU, a tile is a few MCUs of a row, and a thread starts with 2 x 2 of its pixels. */
#define HR_TRIP_TILE_WIDTH HR_CELL_TILE_COLUMNS
#define HR_TRIP_THREADS (HR_TRIP_TILE_WIDTH * HR_TRIP_MCU_SIDE / 4)

typedef struct hr_trip_job {
    const uint8_t *in;
    uint8_t *out;
    uint8_t *planes; /* hr_trip_planes_size() bytes, aligned to 8 */
    int32_t height, width;
    uint8_t steps[2][HR_JPEG_BLOCK_VALUES]; /* of the quantisers of luma and chroma, by rows */
} hr_trip_job;

typedef struct hr_trip_params {
    const hr_trip_job *jobs;
    hr_tiles tiles;
} hr_trip_params;

HR_INLINE int64_t hr_trip_stride(const hr_trip_job *job, int plane) {
    return HR_ROUND_UP(job->width, HR_TRIP_MCU_SIDE) >> (plane > 0);
}

HR_INLINE int64_t hr_trip_luma_size(const hr_trip_job *job) {
    return hr_trip_stride(job, 0) * HR_ROUND_UP(job->height, HR_TRIP_MCU_SIDE);
}

HR_INLINE size_t hr_trip_planes_size(const hr_trip_job *job) {
    return hr_trip_luma_size(job) / 2 * 3;
}

HR_INLINE uint8_t *hr_trip_row(const hr_trip_job *job, int plane, int32_t y) {
    int64_t luma_size = hr_trip_luma_size(job);
    int64_t start = plane == 0 ? 0 : luma_size + (plane - 1) * (luma_size / 4);
    return job->planes + start + y * hr_trip_stride(job, plane);
}

/* JFIF's full-range BT.601. Chroma rounds halves down, so that it stays below 256. */
HR_INLINE uint8_t hr_trip_sample(int plane, int32_t red, int32_t green, int32_t blue) {
    int32_t offset = (HR_JPEG_CENTER << HR_JPEG_COLOR_BITS) + (1 << (HR_JPEG_COLOR_BITS - 1)) - 1;
    int32_t cb = -11059 * red - 21709 * green + 32768 * blue + offset;
    int32_t cr = 32768 * red - 27439 * green - 5329 * blue + offset;
    return plane == 0 ? hr_rgb_to_gray(red, green, blue)
                      : (uint8_t)((plane == 1 ? cb : cr) >> HR_JPEG_COLOR_BITS);
}

/* From the sum of 2 x 2 samples. The rounding alternates, so that it has no bias. */
HR_INLINE uint8_t hr_trip_downsample(int32_t sum, int32_t chroma_x) {
    return (uint8_t)((sum + 1 + (chroma_x & 1)) >> 2);
}

/* Which row of pixels is the upper (0) or lower (1) source of a row of chroma. Past the image, the
 * last row of chroma is repeated; so the lower source is then the last row of pixels. */
HR_INLINE int32_t hr_trip_source_row(const hr_trip_job *job, int32_t chroma_y, int lower) {
    int32_t y = 2 * HR_MIN(chroma_y, (job->height - 1) / 2) + lower;
    return HR_MIN(y, job->height - 1);
}

/* The forward transform has the inverse one's factors, in the transposed flow graph. */
enum {
    HR_TRIP_ROW_SHIFT = 11,    /* leaves two fractional bits */
    HR_TRIP_COLUMN_SHIFT = 15, /* removes them, and leaves a gain of 8 */
    HR_TRIP_GAIN = 8,
};

HR_INLINE void hr_trip_dct_pass(int32_t values[HR_JPEG_BLOCK_SIDE], int shift) {
    int32_t even[4];
    int32_t odd[4];
    for (int i = 0; i < 4; i++) {
        even[i] = values[i] + values[HR_JPEG_BLOCK_SIDE - 1 - i];
        odd[i] = values[i] - values[HR_JPEG_BLOCK_SIDE - 1 - i];
    }
    int32_t outer = even[0] - even[3];
    int32_t inner = even[1] - even[2];
    int32_t term_26 = (outer + inner) * HR_JPEG_IDCT_26;
    values[0] = (even[0] + even[3] + even[1] + even[2]) * (1 << HR_JPEG_IDCT_BITS);
    values[4] = (even[0] + even[3] - even[1] - even[2]) * (1 << HR_JPEG_IDCT_BITS);
    values[2] = term_26 + outer * HR_JPEG_IDCT_2;
    values[6] = term_26 + inner * HR_JPEG_IDCT_6;

    int32_t term_1357 = (odd[0] + odd[1] + odd[2] + odd[3]) * HR_JPEG_IDCT_1357;
    int32_t term_15 = term_1357 + (odd[0] + odd[2]) * HR_JPEG_IDCT_15;
    int32_t term_37 = term_1357 + (odd[1] + odd[3]) * HR_JPEG_IDCT_37;
    int32_t term_17 = (odd[0] + odd[3]) * HR_JPEG_IDCT_17;
    int32_t term_35 = (odd[1] + odd[2]) * HR_JPEG_IDCT_35;
    values[1] = odd[0] * HR_JPEG_IDCT_1 + term_17 + term_15;
    values[3] = odd[1] * HR_JPEG_IDCT_3 + term_35 + term_37;
    values[5] = odd[2] * HR_JPEG_IDCT_5 + term_35 + term_15;
    values[7] = odd[3] * HR_JPEG_IDCT_7 + term_17 + term_37;

    for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
        values[i] = (values[i] + (1 << (shift - 1))) >> shift;
    }
}

/* To the nearest step, halves away from zero. Floats divide such small integers exactly enough. */
HR_INLINE int32_t hr_trip_quantize(int32_t coefficient, int32_t step) {
    int32_t half = HR_TRIP_GAIN / 2 * (coefficient < 0 ? -step : step);
    return (int32_t)((float)(coefficient + half) / (float)(HR_TRIP_GAIN * step)) * step;
}

/* From the forward pass along the rows to the inverse one. `steps` is at the column's top. */
HR_INLINE void hr_trip_column(int32_t values[HR_JPEG_BLOCK_SIDE], const uint8_t *steps) {
    hr_trip_dct_pass(values, HR_TRIP_COLUMN_SHIFT);
    for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
        values[i] = hr_trip_quantize(values[i], steps[i * HR_JPEG_BLOCK_SIDE]);
    }
    hr_jpeg_idct_pass(values, HR_JPEG_COLUMN_SHIFT);
}

HR_INLINE uint8_t hr_trip_chroma(const hr_trip_job *job, int plane, int32_t y, int32_t x) {
    const uint8_t *near = hr_trip_row(job, plane, y / 2);
    if (!hr_jpeg_blends_chroma(job->width, 2)) {
        return near[x / 2];
    }
    const uint8_t *far =
        hr_trip_row(job, plane, hr_jpeg_far_sample(y, HR_DIVIDE_UP(job->height, 2)));
    int32_t far_x = hr_jpeg_far_sample(x, HR_DIVIDE_UP(job->width, 2));
    return hr_jpeg_upsample_h2v2(hr_jpeg_blend(near[x / 2], far[x / 2]),
                                 hr_jpeg_blend(near[far_x], far[far_x]), x);
}

HR_INLINE void hr_trip_store(uint8_t *pixel, uint8_t luma, uint8_t cb, uint8_t cr) {
    hr_jpeg_rgb rgb = hr_jpeg_to_rgb(luma, cb, cr);
    pixel[0] = rgb.red;
    pixel[1] = rgb.green;
    pixel[2] = rgb.blue;
}

/* Fills the steps. A quality outside 1 to 100 is clamped. */
void hr_trip_set_quality(hr_trip_job *job, int64_t quality);

/* On the host, with that many bytes of scratch memory. */
size_t hr_trip_scratch_size(const hr_trip_job *job);
void hr_trip_run(const hr_trip_job *job, uint8_t *scratch);
void hr_trip_avx2(const hr_trip_job *job, uint8_t *scratch);

#endif
