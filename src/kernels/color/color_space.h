/* Converts 8-bit pixels between RGB, BGR, grey and YCbCr. */
#ifndef HR_KERNELS_COLOR_COLOR_SPACE_H
#define HR_KERNELS_COLOR_COLOR_SPACE_H

#include "device/tiles.h"
#include "kernels/color.h"

#define HR_COLOR_SPACE_THREADS 256
#define HR_COLOR_SPACE_TILE 2048

typedef struct hr_color_space_job {
    const uint8_t *in;
    uint8_t *out;
    int64_t pixels;
    hr_color from, to;
} hr_color_space_job;

typedef struct hr_color_space_params {
    const hr_color_space_job *jobs;
    hr_tiles tiles;
} hr_color_space_params;

/* From 16 fractional bits. */
HR_INLINE int hr_color_level(int32_t fixed) {
    int32_t level = HR_MIN((fixed + (1 << 15)) >> 16, UINT8_MAX);
    return HR_MAX(level, 0);
}

/* The factors invert hr_store_color()'s. The grey of YCbCr is its own luma, at full range. */
HR_INLINE void hr_convert_ycbcr(const uint8_t *in, uint8_t *out, hr_color to) {
    int32_t luma = 76309 * (in[0] - 16);
    int32_t cb = in[1] - 128;
    int32_t cr = in[2] - 128;
    if (to == HR_COLOR_GRAY) {
        out[0] = (uint8_t)hr_color_level(luma);
    } else {
        hr_store_color(out, to, hr_color_level(luma + 104597 * cr),
                       hr_color_level(luma - 25675 * cb - 53279 * cr),
                       hr_color_level(luma + 132201 * cb));
    }
}

HR_INLINE void hr_convert_color(const uint8_t *__restrict pixels, hr_color from,
                                uint8_t *__restrict results, hr_color to, int64_t index) {
    const uint8_t *in = pixels + index * hr_color_channels(from);
    uint8_t *out = results + index * hr_color_channels(to);
    if (from == HR_COLOR_GRAY) {
        hr_store_color(out, to, in[0], in[0], in[0]);
    } else if (from == HR_COLOR_RGB || from == to) {
        hr_store_color(out, from == to ? HR_COLOR_RGB : to, in[0], in[1], in[2]);
    } else if (from == HR_COLOR_BGR) {
        hr_store_color(out, to, in[2], in[1], in[0]);
    } else {
        hr_convert_ycbcr(in, out, to);
    }
}

/* Pixels `first`, `first + step` and so on. Each pair of spaces gets a loop of its own. */
typedef struct hr_pixel_range {
    int64_t first, end, step;
} hr_pixel_range;

HR_INLINE void hr_convert_colors(hr_color_space_job job, hr_color from, hr_color to,
                                 hr_pixel_range range) {
    for (int64_t index = range.first; index < range.end; index += range.step) {
        hr_convert_color(job.in, from, job.out, to, index);
    }
}

HR_INLINE void hr_convert_colors_from(hr_color_space_job job, hr_color from, hr_pixel_range range) {
    if (job.to == HR_COLOR_RGB) {
        hr_convert_colors(job, from, HR_COLOR_RGB, range);
    } else if (job.to == HR_COLOR_BGR) {
        hr_convert_colors(job, from, HR_COLOR_BGR, range);
    } else if (job.to == HR_COLOR_GRAY) {
        hr_convert_colors(job, from, HR_COLOR_GRAY, range);
    } else {
        hr_convert_colors(job, from, HR_COLOR_YCBCR, range);
    }
}

HR_INLINE void hr_color_space_reference(hr_color_space_job job, hr_pixel_range range) {
    if (job.from == HR_COLOR_RGB) {
        hr_convert_colors_from(job, HR_COLOR_RGB, range);
    } else if (job.from == HR_COLOR_BGR) {
        hr_convert_colors_from(job, HR_COLOR_BGR, range);
    } else if (job.from == HR_COLOR_GRAY) {
        hr_convert_colors_from(job, HR_COLOR_GRAY, range);
    } else {
        hr_convert_colors_from(job, HR_COLOR_YCBCR, range);
    }
}

void hr_color_space_avx2(const hr_color_space_job *job);
void hr_color_space_run(const hr_color_space_job *job);

#endif
